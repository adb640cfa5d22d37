//! Lists every setting with its JSON schema, in declaration order.

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde_json::Value;

/// The settings that only the extension reads.
#[derive(JsonSchema)]
#[expect(dead_code, reason = "only its schema is used")]
struct ExtensionSettings {
    server: ServerSettings,
}

#[derive(JsonSchema)]
#[expect(dead_code, reason = "only its schema is used")]
struct ServerSettings {
    /// The full path of a `kern-lsp` program to run in place of the bundled one. A workspace cannot set this.
    #[schemars(extend("default" = "", "scope" = "machine"))]
    path: String,
}

pub struct Section {
    pub title: String,
    pub settings: Vec<Setting>,
}

pub struct Setting {
    /// Without the prefix `kernLsp.`.
    pub name: String,
    pub schema: Value,
}

pub fn list_sections() -> Vec<Section> {
    let roots = [generate_schema::<kern_ide::Settings>(), generate_schema::<ExtensionSettings>()];
    roots.iter().flat_map(list_fields).map(build_section).collect()
}

/// Returns the allowed values of an enumeration, each with its description if it has one.
pub fn list_choices(schema: &Value) -> Vec<(&str, Option<&str>)> {
    let get_array = |key: &str| schema[key].as_array().into_iter().flatten();
    let plain = get_array("enum").map(|value| (value, None));
    let described =
        get_array("oneOf").map(|choice| (&choice["const"], choice["description"].as_str()));
    plain
        .chain(described)
        .map(|(value, description)| (value.as_str().unwrap(), description))
        .collect()
}

pub fn get_description(schema: &Value) -> Option<String> {
    Some(schema["description"].as_str()?.replace('\n', " "))
}

/// Prints an `f32` default as it was written: `6` and `0.3`, not `6.0` and `0.30000001192092896`.
pub fn get_default(schema: &Value) -> Option<Value> {
    let default = schema.get("default")?;
    Some(match default.as_f64().filter(|_| default.is_f64()) {
        Some(number) => (number as f32).to_string().parse().unwrap(),
        None => default.clone(),
    })
}

fn generate_schema<T: JsonSchema>() -> Value {
    let settings = SchemaSettings::default().with(|settings| settings.inline_subschemas = true);
    settings.for_serialize().into_generator().into_root_schema_for::<T>().to_value()
}

/// `properties` is sorted by name, but in a schema for serialization `required` lists all fields in order.
fn list_fields(schema: &Value) -> Vec<Setting> {
    let names = schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str);
    names
        .map(|name| Setting { name: name.into(), schema: schema["properties"][name].clone() })
        .collect()
}

fn build_section(group: Setting) -> Section {
    let title = group.name[..1].to_uppercase() + &group.name[1..];
    let mut settings = list_fields(&group.schema);
    settings.iter_mut().for_each(|field| field.name = format!("{}.{}", group.name, field.name));
    // A field that is not a struct, such as `checks`, is one setting.
    if settings.is_empty() {
        settings.push(group);
    }
    Section { title, settings }
}
