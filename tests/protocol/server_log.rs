//! Reads the server's log from its standard error.

use std::io::{BufRead, BufReader};
use std::process::Stdio;
use std::sync::mpsc::{Receiver, channel};

use serde_json::{Value, json};

use crate::client::{Client, TIMEOUT, build_server_command};

pub struct ServerLog {
    incoming: Receiver<String>,
    lines: Vec<String>,
}

/// Starts and initializes a server, with `KERN_LSP_LOG` set to `level`. Nothing reads its standard error yet.
pub fn start_logging_server(level: Option<&str>, settings: Value) -> Client {
    let mut command = build_server_command();
    command.env_remove("KERN_LSP_LOG").envs(level.map(|level| ("KERN_LSP_LOG", level)));
    let mut client = Client::spawn_command(command.stderr(Stdio::piped()));
    let code_action = json!({"resolveSupport": {"properties": ["edit"]}});
    let capabilities = json!({"textDocument": {"codeAction": code_action}});
    client.send_request(
        "initialize",
        json!({"capabilities": capabilities, "initializationOptions": settings}),
    );
    client.send_notification("initialized", json!({}));
    client
}

impl ServerLog {
    pub fn from_client(client: &mut Client) -> ServerLog {
        let lines = BufReader::new(client.process.stderr.take().unwrap()).lines();
        let (sender, incoming) = channel();
        std::thread::spawn(move || {
            lines.map_while(Result::ok).try_for_each(|line| sender.send(line))
        });
        ServerLog { incoming, lines: Vec::new() }
    }

    /// Returns the first line of the log that contains `text`.
    pub fn wait_for_line(&mut self, text: &str) -> String {
        loop {
            if let Some(line) = self.lines.iter().find(|line| line.contains(text)) {
                return line.clone();
            }
            match self.incoming.recv_timeout(TIMEOUT) {
                Ok(line) => self.lines.push(line),
                Err(error) => panic!("no line contains {text:?} ({error}): {:#?}", self.lines),
            }
        }
    }

    /// Stops the server, and returns all lines of its log.
    pub fn read_to_exit(mut self, mut client: Client) -> Vec<String> {
        client.send_request("shutdown", Value::Null);
        client.send_notification("exit", Value::Null);
        assert_eq!(client.wait_for_exit().code(), Some(0));
        self.lines.extend(self.incoming);
        self.lines
    }
}
