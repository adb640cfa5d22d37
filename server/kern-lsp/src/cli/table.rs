//! Writes tables as aligned text or as TSV.

use std::fmt::{Display, Write};

use super::output::escape_control_chars;

#[derive(Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// For people
    #[default]
    Text,
    /// Tab-separated, with a header row
    Tsv,
}

#[derive(Clone, Copy)]
pub enum Cell<'a> {
    /// A number or an identifier of ours, written as it is.
    Value(&'a dyn Display),
    /// User-supplied text. In TSV, a leading `'` prevents formula evaluation in spreadsheets, and text
    /// with a quotation mark is quoted according to RFC 4180.
    Text(&'a str),
    /// Like `Text`, but `./` keeps a name such as `=1.krn` both a valid path and plain text.
    Path(&'a str),
    Empty,
}

pub struct Table {
    format: Format,
    /// Printed above a text table.
    title: Option<String>,
    /// The cells that start every row.
    row_prefix: String,
    /// Tab-separated in either format.
    rows: String,
}

impl Table {
    pub fn new(format: Format, columns: &[&str]) -> Table {
        Table { format, title: None, row_prefix: String::new(), rows: columns.join("\t") + "\n" }
    }

    /// The rows of one of several files. As text, it is a table with `file` as its title. As TSV, it has a
    /// `file` column and no header, and continues the output of [`Table::format_file_header`].
    pub fn for_file(format: Format, columns: &[&str], file: &str) -> Table {
        let mut file_cell = String::new();
        write_cell(&mut file_cell, format, Cell::Path(file));
        match format {
            Format::Text => Table { title: Some(file_cell), ..Table::new(format, columns) },
            Format::Tsv => {
                Table { format, title: None, row_prefix: file_cell + "\t", rows: String::new() }
            }
        }
    }

    pub fn format_file_header(format: Format, columns: &[&str]) -> String {
        match format {
            Format::Text => String::new(),
            Format::Tsv => Table::new(format, &[&["file"], columns].concat()).into_string(),
        }
    }

    pub fn add_row(&mut self, cells: &[Cell]) {
        self.rows += &self.row_prefix;
        for &cell in cells {
            write_cell(&mut self.rows, self.format, cell);
            self.rows.push('\t');
        }
        self.rows.pop();
        self.rows.push('\n');
    }

    pub fn into_string(self) -> String {
        match (self.format, self.title) {
            (Format::Tsv, _) => self.rows,
            (Format::Text, None) => align_columns(&self.rows),
            (Format::Text, Some(title)) => format!("{title}\n{}\n", align_columns(&self.rows)),
        }
    }
}

/// The text of an optional value, or the empty string.
pub fn format_optional(value: Option<impl ToString>) -> String {
    value.map(|value| value.to_string()).unwrap_or_default()
}

fn write_cell(output: &mut String, format: Format, cell: Cell) {
    let (text, formula_guard) = match cell {
        Cell::Value(value) => {
            return write!(output, "{value}").expect("writing to a String cannot fail");
        }
        Cell::Text(text) => (escape_control_chars(text), "'"),
        Cell::Path(path) => (escape_control_chars(path), "./"),
        Cell::Empty => return,
    };
    let guard = if format == Format::Tsv && is_formula(&text) { formula_guard } else { "" };
    if format == Format::Tsv && text.contains('"') {
        output.extend(["\"", guard, &text.replace('"', "\"\""), "\""]);
    } else {
        output.extend([guard, &text]);
    }
}

fn is_formula(text: &str) -> bool {
    text.len() > 1 && text.trim_start().starts_with(['=', '+', '-', '@'])
}

/// Replaces the tabs in `rows` with padding that aligns the columns.
fn align_columns(rows: &str) -> String {
    let mut widths = Vec::new();
    for (column, cell) in rows.lines().flat_map(|row| row.split('\t').enumerate()) {
        widths.resize(widths.len().max(column + 1), 0);
        widths[column] = widths[column].max(cell.chars().count());
    }
    let mut text = String::new();
    for row in rows.lines() {
        for (cell, width) in row.split('\t').zip(&widths) {
            write!(text, "{cell:width$}  ").expect("writing to a String cannot fail");
        }
        text.truncate(text.trim_end_matches(' ').len());
        text.push('\n');
    }
    text
}
