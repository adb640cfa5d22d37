//! A minimal LSP client that drives the server binary over standard input and output.

use std::collections::{HashMap, VecDeque};
use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::time::Duration;

use serde_json::{Value, json};

/// Generous, because it only serves to fail a test that hangs.
pub const TIMEOUT: Duration = Duration::from_secs(120);

const ANALYZED: &str = "kern/analyzed";

pub struct Client {
    pub process: Child,
    incoming: Receiver<Value>,
    /// Messages received while waiting for a different one.
    pub pending_messages: VecDeque<Value>,
    /// The response to `workspace/configuration`.
    pub settings: Value,
    /// Whether to send no response to the server's requests.
    pub ignores_requests: bool,
    versions: HashMap<String, i64>,
    next_id: i64,
}

impl Client {
    /// Starts and initializes a server, with the client capabilities of VS Code.
    pub fn start_server() -> Client {
        Client::start_with_params(json!({"capabilities": {
            "workspace": {
                "applyEdit": true,
                "configuration": true,
                "workspaceEdit": {"documentChanges": true},
                "inlayHint": {"refreshSupport": true},
            },
            "textDocument": {
                "hover": {"contentFormat": ["markdown"]},
                "publishDiagnostics": {"relatedInformation": true},
                "codeAction": {
                    "codeActionLiteralSupport": {"codeActionKind": {"valueSet": []}},
                    "disabledSupport": true,
                    "isPreferredSupport": true,
                    "resolveSupport": {"properties": ["edit"]},
                },
                "documentSymbol": {"hierarchicalDocumentSymbolSupport": true},
            },
        }}))
    }

    pub fn start_with_params(params: Value) -> Client {
        let mut client = Client::spawn_server(&[]);
        client.send_request("initialize", params);
        client.send_notification("initialized", json!({}));
        client
    }

    /// Starts the server with command-line `arguments`, and sends it nothing.
    pub fn spawn_server(arguments: &[&str]) -> Client {
        Client::spawn_command(build_server_command().args(arguments).env("KERN_LSP_LOG", "error"))
    }

    pub fn spawn_command(command: &mut Command) -> Client {
        let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut output = BufReader::with_capacity(1 << 16, process.stdout.take().unwrap());
        let (sender, incoming) = channel();
        std::thread::spawn(move || {
            std::iter::from_fn(|| read_message(&mut output))
                .try_for_each(|message| sender.send(message))
        });
        let (pending_messages, settings, versions) = Default::default();
        Client {
            process,
            incoming,
            pending_messages,
            settings,
            ignores_requests: false,
            versions,
            next_id: 0,
        }
    }

    pub fn send_notification(&mut self, method: &str, params: Value) {
        self.write_message(json!({"method": method, "params": params}));
    }

    /// Sends a request without waiting, and returns its id.
    pub fn start_request(&mut self, method: &str, params: Value) -> i64 {
        self.next_id += 1;
        self.write_message(json!({"id": self.next_id, "method": method, "params": params}));
        self.next_id
    }

    pub fn wait_for_response(&mut self, id: i64) -> Result<Value, Value> {
        let mut message =
            self.wait_for_message(|message| message["id"] == id && message["method"].is_null());
        if message["error"].is_null() {
            Ok(message["result"].take())
        } else {
            Err(message["error"].take())
        }
    }

    pub fn try_request(&mut self, method: &str, params: Value) -> Result<Value, Value> {
        let id = self.start_request(method, params);
        self.wait_for_response(id)
    }

    pub fn send_request(&mut self, method: &str, params: Value) -> Value {
        self.try_request(method, params).unwrap_or_else(|error| panic!("{method}: {error}"))
    }

    /// Sends a request for the document `uri`. `method` gets the prefix `textDocument/` unless it starts with `kern/`.
    pub fn request_document(&mut self, method: &str, uri: &str, mut params: Value) -> Value {
        params["textDocument"] = json!({"uri": uri});
        let prefix = if method.starts_with("kern/") { "" } else { "textDocument/" };
        self.send_request(&format!("{prefix}{method}"), params)
    }

    pub fn open_document(&mut self, uri: &str, text: &str) {
        self.versions.insert(uri.into(), 1);
        let item = json!({"uri": uri, "languageId": "humdrum", "version": 1, "text": text});
        self.send_notification("textDocument/didOpen", json!({"textDocument": item}));
    }

    pub fn change_document(&mut self, uri: &str, range: Value, text: &str) {
        let version = self.versions.entry(uri.into()).or_default();
        *version += 1;
        let document = json!({"uri": uri, "version": version});
        let changes = json!([{"range": range, "text": text}]);
        self.send_notification(
            "textDocument/didChange",
            json!({"textDocument": document, "contentChanges": changes}),
        );
    }

    pub fn close_document(&mut self, uri: &str) {
        self.versions.remove(uri);
        self.send_notification("textDocument/didClose", json!({"textDocument": {"uri": uri}}));
    }

    /// Waits for the complete diagnostics of the document's current version, or for those published when it closes.
    pub fn wait_for_diagnostics(&mut self, uri: &str) -> Vec<Value> {
        self.wait_for_publications(uri).pop().expect("`kern/analyzed` must follow a publication")
    }

    /// Returns the diagnostics of each publication for the document's current version, up to `kern/analyzed`.
    pub fn wait_for_publications(&mut self, uri: &str) -> Vec<Vec<Value>> {
        let (mut publications, version) = (Vec::new(), json!(self.versions.get(uri)));
        loop {
            let mut message = self.wait_for_diagnostic_message(uri);
            if message["method"] == ANALYZED {
                break;
            }
            publications
                .push(serde_json::from_value(message["params"]["diagnostics"].take()).unwrap());
            if version.is_null() {
                break;
            }
        }
        self.pending_messages.retain(|message| {
            !is_diagnostic_message(message, uri) || message["params"]["version"] == version
        });
        publications
    }

    /// Waits for the first publication for the document's current version, and leaves it pending.
    pub fn peek_first_diagnostics(&mut self, uri: &str) -> Vec<Value> {
        let message = self.wait_for_diagnostic_message(uri);
        let diagnostics = serde_json::from_value(message["params"]["diagnostics"].clone()).unwrap();
        self.pending_messages.push_front(message);
        diagnostics
    }

    fn wait_for_diagnostic_message(&mut self, uri: &str) -> Value {
        let version = json!(self.versions.get(uri));
        self.wait_for_message(|message| {
            is_diagnostic_message(message, uri) && message["params"]["version"] == version
        })
    }

    /// Waits for the server's next notification or request with `method`, and returns its parameters.
    pub fn wait_for_notification(&mut self, method: &str) -> Value {
        self.wait_for_message(|message| message["method"] == method)["params"].take()
    }

    pub fn wait_for_exit(&mut self) -> ExitStatus {
        loop {
            match self.incoming.recv_timeout(TIMEOUT) {
                Ok(_) => {}
                Err(RecvTimeoutError::Disconnected) => return self.process.wait().unwrap(),
                Err(RecvTimeoutError::Timeout) => {
                    panic!("timed out waiting for the server to exit")
                }
            }
        }
    }

    pub fn wait_for_message(&mut self, predicate: impl Fn(&Value) -> bool) -> Value {
        if let Some(index) = self.pending_messages.iter().position(&predicate) {
            return self.pending_messages.remove(index).unwrap();
        }
        loop {
            let message =
                self.incoming.recv_timeout(TIMEOUT).expect("the server timed out or exited");
            if let Some(method) = message["method"]
                .as_str()
                .filter(|_| !message["id"].is_null() && !self.ignores_requests)
            {
                let result = match method {
                    "workspace/configuration" => json!([self.settings]),
                    "workspace/applyEdit" => json!({"applied": true}),
                    _ => Value::Null,
                };
                self.write_message(json!({"id": message["id"], "result": result}));
            }
            if predicate(&message) {
                return message;
            }
            self.pending_messages.push_back(message);
        }
    }

    fn write_message(&mut self, mut message: Value) {
        message["jsonrpc"] = "2.0".into();
        self.write_frame(message.to_string().as_bytes());
    }

    pub fn write_frame(&mut self, body: &[u8]) {
        let header = format!("Content-Length: {}\r\n\r\n", body.len());
        self.write_bytes(&[header.as_bytes(), body].concat());
    }

    pub fn write_bytes(&mut self, bytes: &[u8]) {
        self.process.stdin.as_ref().unwrap().write_all(bytes).unwrap();
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        self.process.kill().ok();
        self.process.wait().ok();
    }
}

pub fn build_server_command() -> Command {
    Command::new(env!("CARGO_BIN_EXE_kern-lsp"))
}

fn is_diagnostic_message(message: &Value, uri: &str) -> bool {
    matches!(message["method"].as_str(), Some("textDocument/publishDiagnostics" | ANALYZED))
        && message["params"]["uri"] == uri
}

fn read_message(output: &mut impl BufRead) -> Option<Value> {
    let mut lines =
        output.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty());
    let length = lines.next()?.strip_prefix("Content-Length: ")?.parse().ok()?;
    lines.for_each(drop);
    let mut body = Vec::new();
    output.take(length).read_to_end(&mut body).ok()?;
    serde_json::from_slice(&body).ok()
}

pub fn make_position(line: usize, character: usize) -> Value {
    json!({"line": line, "character": character})
}

pub fn make_range(start: (usize, usize), end: (usize, usize)) -> Value {
    json!({"start": make_position(start.0, start.1), "end": make_position(end.0, end.1)})
}
