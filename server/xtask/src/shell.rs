//! Runs Cargo and npm.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

pub fn get_project_root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).expect("xtask is in server/")
}

pub fn get_extension_directory() -> PathBuf {
    get_project_root().join("vscode-extension")
}

pub fn build_cargo_command(arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO"));
    command.args(arguments.split(' '));
    command
}

pub fn build_npm_command(arguments: &str) -> Command {
    let mut command = build_script_command("npm");
    command.args(arguments.split(' ')).current_dir(get_extension_directory());
    command
}

/// Builds a command for a program that is a `.cmd` batch file on Windows.
pub fn build_script_command(name: &str) -> Command {
    Command::new(if cfg!(windows) { format!("{name}.cmd") } else { name.into() })
}

pub fn run_command(command: &mut Command) -> Result<()> {
    let program = command.get_program().display().to_string();
    let status =
        command.status().with_context(|| format!("cannot run {program}; is it installed?"))?;
    ensure!(status.success(), "{command:?} failed with {status}");
    Ok(())
}

/// Runs `npm ci` if `package-lock.json` is newer than the installed packages.
pub fn install_node_packages() -> Result<()> {
    let get_modified_time = |path| {
        get_extension_directory()
            .join(path)
            .metadata()
            .and_then(|metadata| metadata.modified())
            .ok()
    };
    if get_modified_time("node_modules/.package-lock.json") < get_modified_time("package-lock.json")
    {
        run_command(&mut build_npm_command("ci --no-audit --no-fund"))?;
    }
    Ok(())
}

/// Runs `command` in the project root and returns its stdout.
pub fn capture_stdout(mut command: Command) -> Result<String> {
    let output = command.current_dir(get_project_root()).output()?;
    ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    Ok(String::from_utf8(output.stdout)?)
}
