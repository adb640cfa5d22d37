//! Decodes a frame as a JSON-RPC message.

use std::fmt::Display;

use serde::Deserialize;
use serde_json::{Value, json};
use tower_lsp::jsonrpc::{Error, Id, Request, Response};
use tower_lsp::lsp_types::MessageType;

use super::framing::Frame;
use super::unicode_repair::repair_unicode;
use crate::server::logging::redact_quoted_text;

pub enum Message {
    /// A request or a notification.
    Request(Request),
    Response(Response),
    /// Holds the error response to send.
    Invalid(Response),
}

/// Returns the message, and a `window/logMessage` notification if its Unicode was repaired.
pub fn decode_message(frame: Frame) -> (Message, Option<Request>) {
    let Frame::Body(body) = frame else {
        let cause = "the header has no valid Content-Length";
        return (reject_message(Id::Null, Error::parse_error(), cause), None);
    };
    let (json, replacement_count) = repair_unicode(body);
    let value: Value = match serde_json::from_str(&json) {
        Ok(value) => value,
        Err(cause) => return (reject_message(Id::Null, Error::parse_error(), cause), None),
    };
    let warning = (replacement_count > 0).then(|| {
        let subject = value["method"].as_str().unwrap_or("a response");
        let message = format!(
            "Replaced invalid UTF-8 or lone surrogates in {subject} (count: {replacement_count})."
        );
        tracing::warn!("{message}");
        let params = json!({"type": MessageType::WARNING, "message": message});
        Request::build("window/logMessage").params(params).finish()
    });
    (classify_message(value), warning)
}

fn classify_message(value: Value) -> Message {
    let id = Id::deserialize(&value["id"]).unwrap_or(Id::Null);
    let reject = |id, cause: &dyn Display| reject_message(id, Error::invalid_request(), cause);
    if value.get("method").is_some() {
        serde_json::from_value(value).map_or_else(|cause| reject(id, &cause), Message::Request)
    } else if value.get("result").or(value.get("error")).is_some() {
        // This id belongs to one of the server's requests, so an error must not echo it.
        serde_json::from_value(value)
            .map_or_else(|cause| reject(Id::Null, &cause), Message::Response)
    } else {
        reject(id, &"expected an object with `method`, `result` or `error`")
    }
}

fn reject_message(id: Id, error: Error, cause: impl Display) -> Message {
    let message = format!("{}: {cause}", error.message);
    tracing::warn!(code = error.code.code(), "message rejected: {}", redact_quoted_text(&message));
    Message::Invalid(Response::from_error(id, Error { message: message.into(), ..error }))
}
