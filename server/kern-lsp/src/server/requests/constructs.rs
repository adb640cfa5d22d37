//! `kern/constructs`: lists the constructs available to a composed variant.

use kern_analysis::repetition::list_constructs;
use melody_models::ProgressCallback;

use super::input_file::{InputFile, read_scores};
use crate::server::protocol::{ConstructItem, ConstructsParams};
use crate::server::raw_result::HandlerResult;
use crate::server::state::Server;

pub async fn handle_constructs(
    server: &Server,
    params: ConstructsParams,
) -> HandlerResult<Vec<ConstructItem>> {
    let files = InputFile::from_uris(server, params.files);
    let task = move |progress: ProgressCallback| {
        let constructs = list_constructs(&read_scores(&files)?, progress)?;
        let items = constructs.into_iter().map(|construct| ConstructItem {
            name: construct.name.to_string(),
            file: files[construct.file_index].uri.clone(),
            level: construct.level,
            notes: construct.notes,
        });
        Ok(items.collect())
    };
    server.compute_with_progress(params.work_done_token, "Finding constructs", task).await
}
