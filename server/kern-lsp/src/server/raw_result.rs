//! Lets a handler send its result as JSON text.
//!
//! tower-lsp converts each result to a `serde_json::Value` on the message loop. That tree takes
//! about 25 times the memory of the text: 900 MB for the outline of a 5 MB file.

use std::cell::Cell;
use std::marker::PhantomData;

use serde::Serialize;
use tower_lsp::jsonrpc::{self, Response};

use super::error::{RequestError, RequestResult};

tokio::task_local! {
    static CURRENT_RESULT: Cell<Option<Vec<u8>>>;
}

pub type HandlerResult<T> = RequestResult<RawResult<T>>;

/// The JSON text of a `T`.
pub struct RawResult<T>(Vec<u8>, PhantomData<fn() -> T>);

impl<T: Serialize> RawResult<T> {
    /// Call it off the message loop, unless `result` is small.
    pub fn from_result(result: &T) -> RawResult<T> {
        RawResult(encode_json(result), PhantomData)
    }

    /// Sends an `Ok` `result` instead of the value that the running handler returns to tower-lsp.
    pub fn set_response(result: HandlerResult<T>) -> jsonrpc::Result<()> {
        let RawResult(json, _) = result.map_err(RequestError::log_and_convert)?;
        CURRENT_RESULT.with(|current| current.set(Some(json)));
        Ok(())
    }
}

/// Runs a handler, and returns the body of its response in parts, so that none is copied.
pub async fn run_handler(handler: impl Future<Output = Option<Response>>) -> Option<Vec<Vec<u8>>> {
    let run = async { (handler.await, CURRENT_RESULT.with(Cell::take)) };
    let (response, raw_result) = CURRENT_RESULT.scope(Cell::default(), run).await;
    let response = response?;
    Some(match raw_result.filter(|_| response.is_ok()) {
        None => vec![encode_json(&response)],
        Some(result) => vec![
            br#"{"jsonrpc":"2.0","result":"#.into(),
            result,
            br#","id":"#.into(),
            encode_json(response.id()),
            b"}".into(),
        ],
    })
}

pub fn encode_json(value: &impl Serialize) -> Vec<u8> {
    serde_json::to_vec(value).expect("protocol types serialize to JSON")
}
