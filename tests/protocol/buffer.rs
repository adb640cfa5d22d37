//! The client-side copy of a document, in UTF-16 code units as in editors.

use std::ops::Range;

use serde_json::Value;

use crate::client::make_range;

#[derive(Clone)]
pub struct Buffer(pub Vec<u16>);

const CR: u16 = b'\r' as u16;
const LF: u16 = b'\n' as u16;

impl Buffer {
    pub fn new(text: &str) -> Buffer {
        Buffer(text.encode_utf16().collect())
    }

    pub fn to_text(&self) -> String {
        String::from_utf16(&self.0).unwrap()
    }

    /// Returns the offset range of each line, excluding its line ending.
    pub fn get_line_ranges(&self) -> Vec<Range<usize>> {
        let (mut lines, mut start) = (Vec::new(), 0);
        while let Some(length) = self.0[start..].iter().position(|&unit| unit == CR || unit == LF) {
            lines.push(start..start + length);
            start += length + if self.0[start + length..].starts_with(&[CR, LF]) { 2 } else { 1 };
        }
        lines.push(start..self.0.len());
        lines
    }

    /// Rounds `offset` down so that it splits neither a surrogate pair nor a CRLF.
    pub fn floor_boundary(&self, offset: usize) -> usize {
        let offset = offset.min(self.0.len());
        let is_inside = matches!(self.0.get(offset), Some(0xdc00..=0xdfff))
            || (self.0[..offset].ends_with(&[CR]) && self.0[offset..].starts_with(&[LF]));
        offset - usize::from(is_inside)
    }

    pub fn to_lsp_range(&self, offsets: Range<usize>) -> Value {
        let lines = self.get_line_ranges();
        let to_position = |offset| {
            let line = lines.partition_point(|line| line.start <= offset) - 1;
            (line, offset - lines[line].start)
        };
        make_range(to_position(offsets.start), to_position(offsets.end))
    }

    /// Returns the replaced text.
    pub fn replace_range(&mut self, offsets: Range<usize>, text: &str) -> String {
        Buffer(self.0.splice(offsets, text.encode_utf16()).collect()).to_text()
    }

    /// Returns the text with the workspace `edit` applied. Panics on invalid positions or overlapping edits.
    pub fn apply_edit(&self, edit: &Value) -> String {
        let unversioned_edits =
            edit["changes"].as_object().and_then(|changes| changes.values().next());
        let edits =
            unversioned_edits.unwrap_or(&edit["documentChanges"][0]["edits"]).as_array().unwrap();
        let lines = self.get_line_ranges();
        let to_offset = |position: &Value| {
            let line = &lines[position["line"].as_u64().unwrap() as usize];
            let offset = line.start + position["character"].as_u64().unwrap() as usize;
            assert!(offset <= line.end && offset == self.floor_boundary(offset), "{position}");
            offset
        };
        let get_offsets =
            |edit: &Value| (to_offset(&edit["range"]["start"]), to_offset(&edit["range"]["end"]));
        let mut edits: Vec<_> =
            edits.iter().map(|edit| (get_offsets(edit), &edit["newText"])).collect();
        edits.sort_by_key(|(offsets, _)| *offsets);
        assert!(
            edits.array_windows().all(|[previous, next]| previous.0.1 <= next.0.0),
            "edits overlap"
        );
        let mut edited = self.clone();
        for ((start, end), text) in edits.into_iter().rev() {
            edited.replace_range(start..end, text.as_str().unwrap());
        }
        edited.to_text()
    }
}
