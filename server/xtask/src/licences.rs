//! The licence texts of the crates that are linked into the program.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use serde_json::Value;

use crate::shell::{build_cargo_command, capture_stdout};

pub fn collect_licence_texts() -> Result<String> {
    let tree = capture_stdout(build_cargo_command(
        "tree --locked --package kern-lsp --edges normal --prefix none",
    ))?;
    let metadata = capture_stdout(build_cargo_command(
        "metadata --locked --format-version 1 --filter-platform host-tuple",
    ))?;
    let metadata: Value = serde_json::from_str(&metadata)?;
    let mut texts = String::new();
    for package in metadata["packages"].as_array().context("Cargo listed no packages")? {
        let get_field = |key: &str| package[key].as_str().unwrap_or_default();
        let name = format!("{} v{}", get_field("name"), get_field("version"));
        if !tree.lines().any(|line| line.starts_with(&name)) {
            continue;
        }
        texts += &format!("== {name}: {} ==\n\n", get_field("license"));
        for entry in Path::new(get_field("manifest_path")).with_file_name("").read_dir()? {
            let entry = entry?;
            let is_licence =
                entry.file_name().to_string_lossy().to_lowercase().starts_with("licen");
            if is_licence && entry.path().is_file() {
                texts += &(fs::read_to_string(entry.path())? + "\n");
            }
        }
    }
    Ok(texts)
}
