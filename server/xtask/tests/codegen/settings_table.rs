//! Formats the settings as a Markdown table.

use serde_json::Value;

use crate::settings::{Section, Setting, get_default, get_description, list_choices};

pub fn format_table(sections: &[Section]) -> String {
    let rows: String =
        sections.iter().flat_map(|section| &section.settings).map(format_row).collect();
    format!("| Setting | Default | Values | Meaning |\n| --- | --- | --- | --- |\n{rows}")
}

fn format_row(Setting { name, schema }: &Setting) -> String {
    let default = get_default(schema).expect("every setting has a default");
    let default =
        default.as_str().filter(|text| !text.is_empty()).map_or(default.to_string(), str::to_owned);
    let meaning = remove_editor_links(&get_description(schema).unwrap_or_default());
    format!("| `{name}` | `{default}` | {} | {meaning} |\n", format_values(schema))
}

fn format_values(schema: &Value) -> String {
    if let Some(subschema) = schema.pointer("/anyOf/0").or(schema.get("additionalProperties")) {
        return format_values(subschema);
    }
    match (schema.get("minimum"), schema.get("maximum")) {
        (Some(minimum), Some(maximum)) => format!("{minimum} to {maximum}"),
        (Some(minimum), None) => format!("{minimum} or more"),
        _ => {
            let values = list_choices(schema).into_iter().map(|(value, _)| format!("`{value}`"));
            values.collect::<Vec<_>>().join(", ")
        }
    }
}

/// Removes the links that only VS Code's settings editor can follow: to another setting, and a final one to a command.
fn remove_editor_links(description: &str) -> String {
    let command_link =
        description.rsplit_once(" [").filter(|(_, link)| link.contains("](command:"));
    command_link.map_or(description, |(text, _)| text).replace("`#kernLsp.", "`").replace("#`", "`")
}
