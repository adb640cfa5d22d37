//! Converts the settings to `contributes.configuration` in VS Code's dialect of JSON Schema.

use serde::{Serialize, Serializer};
use serde_json::Value;

use crate::settings::{Section, get_default, get_description, list_choices};

/// JSON whose objects keep their key order. serde_json's `preserve_order` would also change the tested binary.
#[derive(Serialize)]
#[serde(untagged)]
enum OrderedJson {
    Value(Value),
    Array(Vec<OrderedJson>),
    Object(#[serde(serialize_with = "serialize_entries")] Vec<(String, OrderedJson)>),
}

pub fn format_configuration(sections: &[Section]) -> String {
    serde_json::to_string_pretty(&sections.iter().map(convert_section).collect::<Vec<_>>()).unwrap()
}

fn convert_section(section: &Section) -> OrderedJson {
    let properties = section.settings.iter().map(|setting| {
        let description = get_description(&setting.schema);
        assert!(description.is_some(), "the setting {} needs a doc comment", setting.name);
        (format!("kernLsp.{}", setting.name), convert_schema(&setting.schema, description))
    });
    OrderedJson::Object(vec![
        ("title".into(), OrderedJson::Value(section.title.as_str().into())),
        ("properties".into(), OrderedJson::Object(properties.collect())),
    ])
}

fn convert_schema(schema: &Value, description: Option<String>) -> OrderedJson {
    let choices = list_choices(schema);
    let values: Vec<_> = choices.iter().map(|&(value, _)| value).collect();
    let descriptions: Vec<_> =
        choices.iter().filter_map(|&(_, text)| Some(text?.trim_end_matches('.'))).collect();
    let to_array = |items: Vec<&str>| (!items.is_empty()).then(|| OrderedJson::Value(items.into()));
    let copy_value = |value: Option<&Value>| value.cloned().map(OrderedJson::Value);
    let convert_subschema = |subschema: &Value| convert_schema(subschema, None);
    let alternatives = schema["anyOf"].as_array().map(|items| items.iter().map(convert_subschema));
    let entries = [
        // An enumeration with doc comments has its type in each choice.
        ("type", copy_value(schema.get("type").or(schema.pointer("/oneOf/0/type")))),
        ("default", get_default(schema).map(OrderedJson::Value)),
        ("scope", copy_value(schema.get("scope"))),
        ("enum", to_array(values)),
        ("enumDescriptions", to_array(descriptions)),
        ("minimum", copy_value(schema.get("minimum"))),
        ("maximum", copy_value(schema.get("maximum"))),
        ("anyOf", alternatives.map(|items| OrderedJson::Array(items.collect()))),
        ("propertyNames", schema.get("propertyNames").map(convert_subschema)),
        ("additionalProperties", schema.get("additionalProperties").map(convert_subschema)),
        ("markdownDescription", description.map(|text| OrderedJson::Value(text.into()))),
    ];
    OrderedJson::Object(
        entries.into_iter().filter_map(|(key, value)| Some((key.into(), value?))).collect(),
    )
}

fn serialize_entries<S: Serializer>(
    entries: &[(String, OrderedJson)],
    serializer: S,
) -> Result<S::Ok, S::Error> {
    serializer.collect_map(entries.iter().map(|(key, value)| (key, value)))
}
