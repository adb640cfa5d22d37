//! Builds the `.vsix`, and installs it.

use std::env::consts::{ARCH, EXE_SUFFIX, OS};
use std::fs;
use std::path::{PathBuf, absolute};

use anyhow::{Context, Result, bail};

use crate::licences;
use crate::shell::{
    build_cargo_command, build_npm_command, build_script_command, capture_stdout,
    get_extension_directory, get_project_root, install_node_packages, run_command,
};

/// The commands of VS Code and its builds, in order of preference.
const EDITORS: [&str; 4] = ["code", "code-insiders", "codium", "code-server"];

pub fn install_extension() -> Result<()> {
    let vsix = build_vsix(None)?;
    let is_installed = |editor: &&str| {
        build_script_command(editor)
            .arg("--version")
            .output()
            .is_ok_and(|output| output.status.success())
    };
    match EDITORS.into_iter().find(is_installed) {
        Some(editor) => {
            run_command(
                build_script_command(editor).arg("--install-extension").arg(&vsix).arg("--force"),
            )?;
            println!("\nInstalled. To try it, run: {editor} examples examples/the-ash-grove.krn");
        }
        None => println!(
            "\nBuilt {}\nNo `code` command was found. In VS Code, run \"Extensions: Install from VSIX...\" and choose that file.",
            vsix.display()
        ),
    }
    Ok(())
}

pub fn build_vsix(output_path: Option<PathBuf>) -> Result<PathBuf> {
    let (platform, target_directory) = (detect_platform()?, find_target_directory()?);
    // Runs first, so that a missing Node.js fails before the long build.
    install_node_packages()?;
    run_command(
        build_cargo_command("build --release --locked --package kern-lsp")
            .current_dir(get_project_root()),
    )?;
    let (bin_directory, binary_name) =
        (get_extension_directory().join("bin"), format!("kern-lsp{EXE_SUFFIX}"));
    fs::create_dir_all(&bin_directory)?;
    fs::copy(
        target_directory.join("release").join(&binary_name),
        bin_directory.join(&binary_name),
    )?;
    fs::write(bin_directory.join("LICENSES.txt"), licences::collect_licence_texts()?)?;
    let vsix = absolute(
        output_path.unwrap_or_else(|| target_directory.join(format!("kern-lsp-{platform}.vsix"))),
    )?;
    run_command(
        build_npm_command("run package --").args(["--target", &platform, "--out"]).arg(&vsix),
    )?;
    Ok(vsix)
}

/// Returns the host's VS Code target identifier, such as `linux-x64`.
fn detect_platform() -> Result<String> {
    let system = match OS {
        "linux" if cfg!(target_env = "musl") => "alpine",
        "linux" => "linux",
        "macos" => "darwin",
        "windows" => "win32",
        other => bail!("VS Code does not run on {other}"),
    };
    let architecture = match ARCH {
        "x86_64" => "x64",
        "aarch64" => "arm64",
        other => bail!("the extension is not built for {other}"),
    };
    Ok(format!("{system}-{architecture}"))
}

fn find_target_directory() -> Result<PathBuf> {
    let metadata = capture_stdout(build_cargo_command("metadata --format-version 1 --no-deps"))?;
    let metadata: serde_json::Value = serde_json::from_str(&metadata)?;
    Ok(metadata["target_directory"].as_str().context("Cargo named no target folder")?.into())
}
