//! `cargo xtask`: build, test, code generation and training tasks.

mod licences;
mod package;
mod shell;

use std::ffi::OsString;
use std::path::{PathBuf, absolute};

use anyhow::Result;
use clap::Parser;

use crate::shell::{
    build_cargo_command, build_npm_command, get_project_root, install_node_packages, run_command,
};

#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Build the server and the extension, and install them in VS Code
    Install,
    /// Build the extension's .vsix for this platform, with the server inside
    Package {
        /// Where to write it
        #[arg(long)]
        out: Option<PathBuf>,
    },
    /// Run the tests that need neither corpora nor an editor
    Test,
    /// Rewrite the generated files: protocol types, settings schema, and parts of the docs
    Codegen,
    /// Time every feature, with music21 and Verovio beside ours
    Bench {
        /// The folder that holds `essen`, `large` and the other corpora
        corpora: PathBuf,
        /// The parts to run; all of them by default
        #[arg(value_parser = ["reading", "models", "editing", "commands", "memory", "transform"])]
        parts: Vec<String>,
    },
    /// Rebuild the bundled models from a folder of corpora
    #[command(disable_help_flag = true)]
    Train {
        #[arg(allow_hyphen_values = true)]
        arguments: Vec<OsString>,
    },
}

fn main() -> Result<()> {
    match Task::parse() {
        Task::Install => package::install_extension(),
        Task::Package { out } => {
            package::build_vsix(out).map(|vsix| println!("Wrote {}", vsix.display()))
        }
        Task::Test => {
            run_command(
                build_cargo_command("test --workspace --locked").current_dir(get_project_root()),
            )?;
            install_node_packages()?;
            run_command(&mut build_npm_command("test"))
        }
        // Each generated file has a test with this suffix, which `UPDATE_EXPECT` makes rewrite it.
        Task::Codegen => run_command(
            build_cargo_command("test --workspace --locked --tests _up_to_date")
                .env("UPDATE_EXPECT", "1")
                .current_dir(get_project_root()),
        ),
        Task::Bench { corpora, parts } => run_benchmarks(absolute(corpora)?, parts),
        Task::Train { arguments } => run_command(
            build_cargo_command("run --release --package xtask --bin train --features models --")
                .args(arguments),
        ),
    }
}

fn run_benchmarks(corpora: PathBuf, parts: Vec<String>) -> Result<()> {
    install_node_packages()?;
    run_command(
        build_cargo_command("bench --package kern-lsp --bench speed --").arg(&corpora).args(&parts),
    )?;
    if parts.is_empty() || parts.iter().any(|part| part == "transform") {
        run_command(
            build_cargo_command("bench --package bayes-transform --bench speed --").arg(&corpora),
        )?;
    }
    Ok(())
}
