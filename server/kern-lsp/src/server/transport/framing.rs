//! The base protocol: a `Content-Length` header, a blank line, and that many bytes.

use std::io;

use tokio::io::{AsyncBufRead, AsyncBufReadExt, AsyncReadExt, AsyncWrite, AsyncWriteExt};

const LENGTH_HEADER: &str = "content-length:";

pub enum Frame {
    Body(Vec<u8>),
    /// The header has no valid `Content-Length`. The next read skips the body.
    MissingLength,
}

/// Returns `None` at the end of the input.
pub async fn read_frame(input: &mut (impl AsyncBufRead + Unpin)) -> io::Result<Option<Frame>> {
    let (mut content_length, mut has_header) = (None, false);
    loop {
        let mut line = Vec::new();
        if input.read_until(b'\n', &mut line).await? == 0 {
            return Ok(None);
        }
        if !line.trim_ascii().is_empty() {
            has_header = true;
            content_length = parse_content_length(&line).or(content_length);
        } else if has_header {
            break;
        }
    }
    let Some(content_length) = content_length else { return Ok(Some(Frame::MissingLength)) };
    let mut body = Vec::new();
    input.take(content_length).read_to_end(&mut body).await?;
    Ok((body.len() as u64 == content_length).then_some(Frame::Body(body)))
}

/// Writes one frame whose body is the concatenation of `parts`.
pub async fn write_frame(
    output: &mut (impl AsyncWrite + Unpin),
    parts: &[Vec<u8>],
) -> io::Result<()> {
    let content_length: usize = parts.iter().map(Vec::len).sum();
    output.write_all(format!("Content-Length: {content_length}\r\n\r\n").as_bytes()).await?;
    for part in parts {
        output.write_all(part).await?;
    }
    output.flush().await
}

/// Searches the whole line: after a wrong length, the rest of that body precedes the header.
fn parse_content_length(line: &[u8]) -> Option<u64> {
    let line = String::from_utf8_lossy(line).to_ascii_lowercase();
    line.rsplit_once(LENGTH_HEADER)?.1.trim().parse().ok()
}
