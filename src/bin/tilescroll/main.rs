//! The `tilescroll` program. It is a crate apart from the library, so it can use only what is public there.

mod app;
mod cli;
mod comparison;
mod doors;
mod layers;
mod source;
mod text;

fn main() -> std::process::ExitCode {
    cli::main()
}
