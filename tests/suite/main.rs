//! Tests of behaviour, through the library's API and the real program.

mod bad_files;
mod commands;
mod corpus;
mod costs;
mod diff;
mod editor_files;
mod find;
mod hosts;
mod images;
mod ldtk;
mod library;
mod link;
mod messages;
mod pacing;
mod painting;
mod panels;
mod picture;
mod pixels;
mod sources;
mod ssh;
mod support;
mod terminal;
mod text_maps;
mod tiled;
mod tilesets;
