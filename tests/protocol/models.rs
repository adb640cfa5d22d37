//! Selected model files: when they are loaded, and the fallback when loading fails.

use std::fs::{self, File};
use std::path::Path;

use serde_json::{Value, json};
use tempfile::TempDir;
use tower_lsp::lsp_types::Url;

use crate::client::Client;
use crate::{TUNE, URI};

const PITCH_MODEL: &[u8] = include_bytes!("../../server/melody-models/bundled/i1gram.model");
const OTHER_PITCH_MODEL: &[u8] = include_bytes!("../../server/melody-models/bundled/p1gram.model");
const PHRASE_MODEL: &[u8] = include_bytes!("../../server/melody-models/bundled/phrases.model");
const FILE_NAME: &str = "selected.model";

/// Starts a server whose workspace holds `FILE_NAME` with these contents, and opens a tune.
fn start_in_workspace(model: &[u8]) -> (Client, TempDir) {
    let directory = tempfile::tempdir().unwrap();
    fs::write(directory.path().join(FILE_NAME), model).unwrap();
    let root = Url::from_directory_path(directory.path()).unwrap();
    let mut client = Client::start_with_params(json!({"capabilities": {}, "rootUri": root}));
    client.open_document(URI, TUNE);
    (client, directory)
}

fn push_settings(client: &mut Client, settings: Value) {
    client.send_notification("workspace/didChangeConfiguration", json!({"settings": settings}));
}

fn get_status(client: &mut Client, setting: &str) -> Value {
    client.send_request("kern/models", json!({}))[setting].take()
}

/// The kind of the model that computes surprisal.
fn get_overlay_model(client: &mut Client) -> Value {
    client.request_document("kern/overlay", URI, json!({"firstLine": 1, "lastLine": 30}))["model"]
        .take()
}

/// Zeroes a file but keeps its length and modification time, so that only a second read would fail.
fn corrupt_undetectably(path: &Path) {
    let metadata = path.metadata().unwrap();
    fs::write(path, vec![0; metadata.len() as usize]).unwrap();
    let file = File::options().write(true).open(path).unwrap();
    file.set_modified(metadata.modified().unwrap()).unwrap();
}

#[test]
fn deleted_or_truncated_model_is_rejected_until_restored() {
    for (setting, model) in [("surprisal.model", PITCH_MODEL), ("phrases.model", PHRASE_MODEL)] {
        let (mut client, directory) = start_in_workspace(model);
        let path = directory.path().join(FILE_NAME);
        push_settings(&mut client, json!({setting: FILE_NAME}));
        for (length, cause) in
            [(Some(model.len() / 2), "truncated"), (None, "does not exist"), (Some(0), "truncated")]
        {
            fs::write(&path, model).unwrap();
            assert_eq!(get_status(&mut client, setting), json!({"name": FILE_NAME, "error": null}));
            match length {
                Some(length) => fs::write(&path, &model[..length]).unwrap(),
                None => fs::remove_file(&path).unwrap(),
            }
            let status = get_status(&mut client, setting);
            assert_eq!([&status["name"], &get_overlay_model(&mut client)], ["default"; 2]);
            for message in
                [&status["error"], &client.wait_for_notification("window/showMessage")["message"]]
            {
                let message = message.as_str().unwrap();
                assert!(message.contains(FILE_NAME) && message.contains(cause), "{message}");
            }
        }
    }
}

#[test]
fn check_model_rejects_unusable_file_and_keeps_active_model() {
    let (mut client, _directory) = start_in_workspace(PITCH_MODEL);
    push_settings(&mut client, json!({"surprisal.model": "p2gram"}));
    for (setting, value, cause) in [
        ("surprisal.model", "missing.model", "does not exist"),
        ("surprisal.model", "p3gram", "nor one of the models"),
        ("phrases.model", FILE_NAME, "\"i1gram\" model"),
    ] {
        let params = json!({"setting": setting, "value": value});
        let error = client.try_request("kern/checkModel", params).unwrap_err();
        assert!(
            error["code"] == -32803 && error["message"].as_str().unwrap().contains(cause),
            "{error}"
        );
    }
    assert_eq!(get_overlay_model(&mut client), "p2gram");
}

#[test]
fn model_file_is_cached_until_modified() {
    let (mut client, directory) = start_in_workspace(PITCH_MODEL);
    let path = directory.path().join(FILE_NAME);
    client
        .send_request("kern/checkModel", json!({"setting": "surprisal.model", "value": FILE_NAME}));
    corrupt_undetectably(&path);
    for seed in 0..3 {
        push_settings(&mut client, json!({"surprisal.model": FILE_NAME, "variants.seed": seed}));
        assert_eq!(get_overlay_model(&mut client), "i1gram");
    }
    fs::write(&path, OTHER_PITCH_MODEL).unwrap();
    client.open_document("file:///other.krn", TUNE);
    assert_eq!(get_overlay_model(&mut client), "p1gram");
}
