//! Stores the open documents.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use tower_lsp::lsp_types::Url;

use super::snapshot::Snapshot;
use super::state::Server;

#[derive(Default)]
pub struct Documents {
    pub snapshots: HashMap<Url, Arc<Snapshot>>,
    /// URIs with a running publish task. One task per URI keeps diagnostics ordered across a close and reopen.
    publishing_uris: HashSet<Url>,
}

impl Server {
    pub fn get_snapshot(&self, uri: &Url) -> Option<Arc<Snapshot>> {
        self.lock_state().documents.snapshots.get(uri).cloned()
    }

    /// Stores `snapshot` for `uri`, or closes the document if it is `None`, and schedules diagnostics.
    pub fn update_document(&self, uri: Url, snapshot: Option<Snapshot>) {
        let documents = &mut self.lock_state().documents;
        let previous = match snapshot {
            Some(snapshot) => documents.snapshots.insert(uri.clone(), Arc::new(snapshot)),
            None => documents.snapshots.remove(&uri),
        };
        if let Some(previous) = previous {
            previous.superseded.cancel();
        }
        if documents.publishing_uris.insert(uri.clone()) {
            self.spawn_task(|server| server.run_publish_task(uri));
        }
    }

    /// Loops until the latest version's diagnostics are published. Intermediate versions are skipped.
    async fn run_publish_task(self, uri: Url) {
        loop {
            let snapshot = self.get_snapshot(&uri);
            match &snapshot {
                Some(snapshot) => self.publish_diagnostics(snapshot).await,
                None => self.client.publish_diagnostics(uri.clone(), Vec::new(), None).await,
            }
            let documents = &mut self.lock_state().documents;
            let latest_serial = documents.snapshots.get(&uri).map(|latest| latest.serial);
            if latest_serial == snapshot.map(|snapshot| snapshot.serial) {
                documents.publishing_uris.remove(&uri);
                return;
            }
        }
    }
}
