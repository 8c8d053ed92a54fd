//! This module turns the program's flags into a command, and the command's result into an exit status.

mod args;
mod check;
mod diff;
mod dump;
mod faults;
mod find;
mod info;
mod json;
mod picture;
mod progress;
mod render;
mod terminal;
mod tiles;
mod viewer;

use std::io::{self, Write};
use std::panic::UnwindSafe;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, bail};
use clap::{CommandFactory, Parser};
use tilescroll::ErrorKind;
use tilescroll::map::{Map, Problem};

use self::args::{BadFlags, Cli, Command, ReportArgs};
use self::progress::Progress;
use crate::source::{Loaded, MapSource, Recorder, Selection, Source};
use crate::text::printable;

/// The status says how a command has ended. For `find` it answers "is it there?", and for `diff` "are they the same?".
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum ExitStatus {
    Yes = 0,
    No = 1,
    Trouble = 2,
}

/// Runs the program.
pub fn main() -> ExitCode {
    if let Some(command) = mistyped_command() {
        note(command);
        return ExitCode::from(2);
    }
    let cli = match Cli::try_parse() {
        Ok(cli) => cli,
        Err(error) if error.use_stderr() => {
            error.to_string().lines().for_each(|line| drop(writeln!(io::stderr(), "{}", printable(line))));
            return ExitCode::from(2);
        }
        Err(help) => help.exit(),
    };
    // The commands that answer a question keep status 1 for their answer, so their errors exit with 2.
    let on_error =
        if matches!(cli.command, Some(Command::Find { .. } | Command::Diff(_) | Command::Check(_) | Command::Tiles(_)))
        {
            ExitStatus::Trouble
        } else {
            ExitStatus::No
        };
    guarded(|| run(cli), on_error)
}

/// The first argument may be a map's name, so clap cannot tell that it is a command with a typo.
fn mistyped_command() -> Option<String> {
    let word = std::env::args_os().nth(1)?.into_string().ok()?;
    let cli = Cli::command();
    let names = || cli.get_subcommands().map(clap::Command::get_name).chain(["help"]);
    if word.starts_with('-')
        || word.contains(['.', '/'])
        || Path::new(&word).exists()
        || names().any(|name| name == word)
    {
        return None;
    }
    let distance = |name: &&str| strsim::damerau_levenshtein(&word.to_lowercase(), name);
    let nearest = names().min_by_key(distance).filter(|name| distance(name) <= name.len().div_ceil(3))?;
    Some(format!("there is no file or command called {word}: did you mean `tilescroll {nearest}`?"))
}

/// Runs a command, and reports how it ended on standard error.
fn guarded(command: impl FnOnce() -> Result<ExitStatus> + UnwindSafe, on_error: ExitStatus) -> ExitCode {
    // A session holds a panic back until the terminal is put back, so this message is never lost with the screen.
    std::panic::set_hook(Box::new(|panic| {
        note(format_args!("internal error: {}", panic.to_string().replace('\n', " ")))
    }));
    match std::panic::catch_unwind(command) {
        Ok(Ok(status)) => ExitCode::from(status as u8),
        // A closed pipe (EPIPE) means that the reader has all that it wants, which is no failure.
        Ok(Err(error))
            if error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe) =>
        {
            ExitCode::SUCCESS
        }
        Ok(Err(error)) => {
            note(format_args!("{error:#}"));
            ExitCode::from(if error.is::<BadFlags>() { ExitStatus::Trouble } else { on_error } as u8)
        }
        Err(_) => ExitCode::from(101),
    }
}

fn run(cli: Cli) -> Result<ExitStatus> {
    let out = &mut io::stdout().lock();
    match cli.command {
        None => viewer::browse(&cli.view)?,
        Some(Command::Render(args)) => render::run(args)?,
        Some(Command::Dump { map, layer, tileset }) => {
            let (Loaded { map, .. }, _) = load(&tileset.source(vec![MapSource::named(map)?]), 0)?;
            // A broken level has no layers, which could otherwise be taken for a level that is empty.
            map.problems().iter().filter(|problem| matches!(problem, Problem::BrokenFile { .. })).for_each(note);
            dump::print(&map, layer.as_deref(), out)?;
        }
        Some(Command::Info(ReportArgs { maps, json, tileset })) => {
            let (selected, is_complete) = select(&maps)?;
            let source = tileset.source(selected);
            if maps.len() > 1 || maps[0].is_dir() {
                info::check_all(&source, json, out)?;
            } else {
                let (Loaded { map, .. }, _) = load(&source, 0)?;
                info::print(&map, json, out)?;
                require_all_files(&map)?;
            }
            return Ok(if is_complete { ExitStatus::Yes } else { ExitStatus::No });
        }
        Some(Command::Find { what, report: ReportArgs { maps, json, tileset } }) => {
            let query = what.parse()?;
            let (selected, is_complete) = select(&maps)?;
            let status = find::print(&query, &tileset.source(selected).with_tiled_projects(), json, out)?;
            return Ok(if is_complete { status } else { ExitStatus::Trouble });
        }
        Some(Command::Diff(args)) => return diff::run(&args, out),
        Some(Command::Check(args)) => return check::run(&args, out),
        Some(Command::Tiles(args)) => return tiles::run(&args, out),
        Some(Command::Terminal) => terminal::run(out)?,
        Some(Command::Completions { shell }) => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "tilescroll", &mut script);
            out.write_all(&script)?;
        }
        Some(Command::Man) => manual(out)?,
    }
    Ok(ExitStatus::Yes)
}

/// Returns the maps that some paths stand for, and whether every folder could be read. What was left out is reported.
fn select(paths: &[PathBuf]) -> Result<(Vec<MapSource>, bool)> {
    let selection = Selection::of(paths)?;
    note_left_out(&selection);
    Ok((selection.maps, selection.unreadable.is_empty()))
}

fn note_left_out(selection: &Selection) {
    selection.remarks.iter().chain(&selection.unreadable).for_each(note);
}

/// Returns the problems that are missing or broken files.
fn missing_among(problems: &[Problem]) -> impl Iterator<Item = &Problem> {
    problems.iter().filter(|problem| problem.file().is_some())
}

fn require_all_files(map: &Map) -> Result<()> {
    let mut missing: Vec<&Problem> = missing_among(map.problems()).collect();
    let Some(last) = missing.pop() else { return Ok(()) };
    missing.into_iter().for_each(|problem| note(format_args!("{}: {problem}", map.name())));
    bail!("{}: {last}", map.name())
}

/// Writes the man page, with each command's flags in a section of its own.
fn manual(out: &mut impl Write) -> Result<()> {
    let mut command = Cli::command().disable_help_subcommand(true);
    command.build();
    let page = clap_mangen::Man::new(command.clone());
    page.render_title(out)?;
    page.render_name_section(out)?;
    page.render_synopsis_section(out)?;
    page.render_options_section(out)?;
    for subcommand in command.get_subcommands() {
        let mut section = Vec::new();
        clap_mangen::Man::new(subcommand.clone()).render_options_section(&mut section)?;
        writeln!(
            out,
            ".SH \"TILESCROLL {}\"\n{}",
            subcommand.get_name().to_uppercase(),
            subcommand.get_about().unwrap_or_default()
        )?;
        out.write_all(String::from_utf8(section)?.replace(".SH ", ".SS ").as_bytes())?;
    }
    Ok(page.render_extra_section(out)?)
}

/// Loads one map. The library's messages name no flags, so advice about those is added here.
fn load(source: &Source, index: usize) -> Result<(Loaded, Recorder)> {
    let name = source.maps[index].path().file_name().unwrap_or_default();
    let _progress = Progress::timer(&format!("loading {}", name.display()));
    let recorder = source.recorder();
    match source.load(index, &recorder) {
        Ok(loaded) => Ok((loaded, recorder)),
        Err(error) if error.kind() == ErrorKind::NeedsTileSize => bail!(BadFlags(format!("{error}: give --tile-size"))),
        Err(error) if error.kind() == ErrorKind::NotAMap => bail!("{error}: open a map, and give this to --tileset"),
        Err(error) => Err(error.into()),
    }
}

/// Writes a message to standard error, and ignores a failure, since that stream may have been closed.
fn note(message: impl std::fmt::Display) {
    let _ = writeln!(io::stderr(), "tilescroll: {}", printable(&message.to_string()));
}
