//! The handlers, and the table of `kern/*` requests.
//!
//! Each handler reads or updates its document before its first `await`, which preserves message order.

mod actions;
mod constructs;
mod fit;
mod input_file;
mod models;
mod navigation;
mod preview;
mod sound;
mod standard;
mod suspects;
mod transpose;
mod variants;

use kern_convert::Playback;
use kern_edit::pages::Page;
use kern_edit::transpose::Part;
use kern_ide::navigation::MusicalPosition;
use kern_ide::overlay::Overlay;
use kern_ide::structure::StructureView;
use tower_lsp::{LspServiceBuilder, jsonrpc};

use super::protocol::*;
use super::raw_result::RawResult;
use super::state::Server;

/// Registers each handler and declares its types in TypeScript. A handler with other types does not compile.
macro_rules! define_requests {
    ($($method:literal: $params:ty => $result:ty, $handler:path;)*) => {
        pub fn register_requests(service: LspServiceBuilder<Server>) -> LspServiceBuilder<Server> {
            service$(.custom_method($method, {
                async fn handle_request(server: &Server, params: $params) -> jsonrpc::Result<()> {
                    RawResult::<$result>::set_response($handler(server, params).await)
                }
                handle_request
            }))*
        }

        /// Returns the source of the extension's `shared/protocol.ts`.
        #[cfg(feature = "codegen")]
        pub fn generate_typescript() -> String {
            let mut module = super::typescript::TypeScriptModule::new();
            $(module.add_request::<$params, $result>($method);)*
            module.add_notification::<AnalyzedNotification>();
            module.add_type::<FitErrorData>();
            module.into_source()
        }
    };
}

define_requests! {
    "kern/status": PositionParams => MusicalPosition, navigation::handle_status;
    "kern/findBar": FindBarParams => FindBarResult, navigation::handle_find_bar;
    "kern/findPlace": FindNoteParams => FindNoteResult, navigation::handle_find_note;
    "kern/suspects": SuspectsParams => Versioned<SuspectsResult>, suspects::handle_suspects;
    "kern/transpose": TransposeParams => Versioned<TransposeResult>, transpose::handle_transpose;
    "kern/parts": MultiRangeParams => Vec<Part>, transpose::handle_parts;
    "kern/pages": PagesParams => Vec<Page>, preview::handle_pages;
    "kern/overlay": OverlayParams => Versioned<Overlay>, preview::handle_overlay;
    "kern/structure": PositionParams => Versioned<StructureView>, preview::handle_structure;
    "kern/playback": PerformanceParams => Playback, sound::handle_playback;
    "kern/midi": PerformanceParams => MidiResult, sound::handle_midi;
    "kern/variants": VariantsParams => Versioned<VariantsResult>, variants::handle_variants;
    "kern/constructs": ConstructsParams => Vec<ConstructItem>, constructs::handle_constructs;
    "kern/fit": FitParams => FitResult, fit::handle_fit;
    "kern/models": ModelsParams => ModelsResult, models::handle_models;
    "kern/checkModel": CheckModelParams => (), models::handle_check_model;
}
