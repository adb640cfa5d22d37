//! Rebuilds the bundled models from a directory of corpora.

mod corpora;
mod phrases;
mod pitch;
mod scores;
mod sections;

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Instant;

use anyhow::{Context, Result, bail};
use clap::Parser;
use kern_workspace::files::{self, OverwritePolicy};
use melody_models::comparison;
use melody_models::corpus::Corpus;
use melody_models::registry::{MODEL_KINDS, ModelKind, Task, TrainingInput};

use crate::corpora::Corpora;

#[derive(Parser)]
struct Arguments {
    /// The directory that holds `essen`, `chorales-370` and the other corpora
    corpora: PathBuf,
    /// The models to rebuild; all of them by default
    models: Vec<String>,
    /// Where to write them instead of over the bundled ones
    #[arg(long)]
    out: Option<PathBuf>,
    /// Write nothing, and print the phrase model's F1 without each feature group
    #[arg(long, conflicts_with_all = ["models", "out"])]
    ablation: bool,
}

fn main() -> Result<()> {
    // SAFETY: no other thread exists yet.
    #[expect(unsafe_code)]
    unsafe {
        melody_models::set_thread_count_variable();
    }
    let Arguments { corpora, models, out, ablation } = Arguments::parse();
    if ablation {
        return phrases::print_ablation(&Corpora(corpora));
    }
    let bundled_kinds = MODEL_KINDS.iter().filter(|kind| kind.bundled_bytes.is_some());
    let names: Vec<&str> = bundled_kinds.clone().map(|kind| kind.name).collect();
    if let Some(unknown) = models.iter().find(|model| !names.contains(&model.as_str())) {
        bail!("there is no bundled model `{unknown}`; choose from {}", names.join(", "));
    }
    let bundled_directory = Path::new(env!("CARGO_MANIFEST_DIR")).join("../melody-models/bundled");
    let (corpora, output_directory) = (Corpora(corpora), out.unwrap_or(bundled_directory));
    for kind in bundled_kinds {
        let name = kind.name;
        if models.is_empty() || models.iter().any(|model| model == name) {
            println!("Training {name}");
            let start = Instant::now();
            let corpus = load_training_corpus(kind, &corpora)?;
            let reported_tenths = AtomicU32::new(0);
            let report_progress = |fraction: f32| {
                let tenths = (10.0 * fraction) as u32;
                if reported_tenths.fetch_max(tenths, Ordering::Relaxed) < tenths {
                    println!("{}% after {:.0?}", 10 * tenths, start.elapsed());
                }
                Ok(())
            };
            let bytes = kind.train_from_scratch(&TrainingInput::new(&corpus, &report_progress))?;
            let path = output_directory.join(format!("{name}.model"));
            files::write_atomically(&path, &bytes, OverwritePolicy::Replace)
                .with_context(|| format!("cannot write {}", path.display()))?;
            println!("Wrote {name}.model, {} bytes, after {:.0?}", bytes.len(), start.elapsed());
        }
    }
    Ok(())
}

fn load_training_corpus(kind: &ModelKind, corpora: &Corpora) -> Result<Corpus> {
    let is_paper_model = comparison::iter_paper_models().any(|other| other.name == kind.name);
    match kind.task {
        Task::Pitch(_) if is_paper_model => pitch::load_essen_corpus(corpora),
        Task::Pitch(_) if kind.name == "default" => scores::load_score_corpus(corpora),
        Task::PitchError(_) => scores::load_score_corpus(corpora),
        Task::Pitch(_) => pitch::load_mixed_corpus(corpora),
        Task::Section(_) => sections::load_training_corpus(corpora),
        Task::Boundary(_) => phrases::load_training_corpus(corpora),
    }
}
