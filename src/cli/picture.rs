//! `render -o`: the same picture as a PNG, a band at a time.

use std::fs::{self, File, Metadata, Permissions};
use std::io::{self, BufWriter, Seek, Write};
use std::os::fd::AsRawFd;
use std::os::unix::fs::{MetadataExt, PermissionsExt, fchown};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use rustix::fs::{Access, AtFlags, CWD, access, linkat};
use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};
use tempfile::{Builder, TempPath};

use super::args::BadFlags;
use super::progress::Progress;
use super::render::Job;
use crate::camera::Camera;
use crate::geometry::{Area, AreaExt, MapCell, Size, Vector};
use crate::map::{Rgb, Rgba};
use crate::paint::{Colors, Palette};

/// About how many map pixels are composited at once, along a side: small enough for the processor's cache.
const PIECE_SIDE: f64 = 256.0;
/// About how many pixels a band holds.
const BAND_PIXELS: i64 = 1 << 20;

/// Between pictures that stand side by side, in pixels.
const GAP: i64 = 8;

pub(super) fn would_replace_input(path: &Path) -> BadFlags {
    BadFlags(format!("{} is part of the map, and would be lost: give -o another name", path.display()))
}

/// Saves some pictures of one size side by side. The file has no name until it is whole, so whatever ends the program leaves the folder as it was.
pub(super) fn save(jobs: &mut [Job], path: &Path) -> Result<()> {
    write_or_replace(jobs, path).with_context(|| path.display().to_string())
}

fn write_or_replace(jobs: &mut [Job], path: &Path) -> Result<()> {
    let old = match path.metadata() {
        Err(error) if error.kind() == io::ErrorKind::NotFound => None,
        found => Some(found?),
    };
    if let Some(old) = &old {
        // A rename asks only for the folder's permission, and root passes every check of access.
        ensure!(
            !old.permissions().readonly() && access(path, Access::WRITE_OK).is_ok(),
            "the file is read-only: make it writable, or give -o another name"
        );
        // A device or a pipe is written to, not replaced.
        if !old.is_file() {
            return write(jobs, &File::create(path)?);
        }
    }
    let target = behind_links(path)?;
    let folder = target.parent().context("this is not the name of a file")?;
    let picture =
        tempfile::tempfile_in(folder).with_context(|| format!("cannot make a file in {}", folder.display()))?;
    write(jobs, &picture)?;
    finish_like(&picture, old.as_ref())?;

    // The draft has a name for a moment. A signal now comes too late: the program is about to end anyway.
    for signal in [SIGHUP, SIGINT, SIGQUIT, SIGTERM] {
        signal_hook::flag::register(signal, Arc::default())?;
    }
    let draft = linked(&picture, folder).or_else(|_| copied(&picture, folder, old.as_ref()))?;
    Ok(draft.persist(&target).map_err(|failure| failure.error)?)
}

/// Where a chain of symbolic links ends, whether or not a file is there. The chain must not be a loop.
fn behind_links(path: &Path) -> io::Result<PathBuf> {
    let mut path = std::path::absolute(path)?;
    while path.is_symlink() {
        path = path.with_file_name(fs::read_link(&path)?);
    }
    Ok(path)
}

/// Gives a file the owner and permissions of the one that it replaces, and finds out if the disk had room for it.
fn finish_like(file: &File, old: Option<&Metadata>) -> io::Result<()> {
    if let Some(old) = old {
        // Only root may give a file away.
        let _ = fchown(file, Some(old.uid()), Some(old.gid())).or_else(|_| fchown(file, None, Some(old.gid())));
        file.set_permissions(old.permissions())?;
    }
    file.sync_data()
}

/// Names an unnamed file, which only Linux can do, and not on every file system.
fn linked(file: &File, folder: &Path) -> io::Result<TempPath> {
    let source = format!("/proc/self/fd/{}", file.as_raw_fd());
    let link = |name: &Path| Ok(linkat(CWD, &source, CWD, name, AtFlags::SYMLINK_FOLLOW)?);
    Ok(Builder::new().make_in(folder, link)?.into_temp_path())
}

/// Copies an unnamed file to a named one.
fn copied(mut file: &File, folder: &Path, old: Option<&Metadata>) -> io::Result<TempPath> {
    let before_umask = old.map_or(Permissions::from_mode(0o666), Metadata::permissions);
    let mut copy = Builder::new().permissions(before_umask).tempfile_in(folder)?;
    file.rewind()?;
    io::copy(&mut file, copy.as_file_mut())?;
    finish_like(copy.as_file(), old)?;
    Ok(copy.into_temp_path())
}

fn write(jobs: &mut [Job], file: &File) -> Result<()> {
    let Size { width: columns, height: rows, .. } = jobs[0].cells.size();
    let height = jobs[0].pixel_rows;
    let width = (columns + GAP) * jobs.len() as i64 - GAP;
    let progress = Progress::percent("rendering", rows);
    let mut encoder = png::Encoder::new(BufWriter::new(file), width.try_into()?, height.try_into()?);
    encoder.set_color(png::ColorType::Rgba);
    // Tiles repeat along a row, which plain deflate finds quickly and filters only hide.
    encoder.set_deflate_compression(png::DeflateCompression::Level(2));
    encoder.set_filter(png::Filter::NoFilter);
    let mut writer = encoder.write_header()?;
    let mut stream = writer.stream_writer_with_size(1 << 16)?;

    let mut palette = Palette::new(jobs[0].painter.look().colors);
    let piece_columns = (PIECE_SIDE / jobs[0].painter.scale().cell.width.clamp(1.0, 16.0)) as i64;
    let band_rows = (BAND_PIXELS / (2 * width)).clamp(1, piece_columns / 2);
    let mut band = vec![[0; 4]; (2 * band_rows * width) as usize];
    let mut piece = Vec::new();
    for top in (0..rows).step_by(band_rows as usize) {
        for (job, start) in jobs.iter_mut().zip((0..).step_by((columns + GAP) as usize)) {
            for left in (0..columns).step_by(piece_columns as usize) {
                let corner = job.cells.min + Vector::new(left, top);
                let part = Area::at(corner, Size::new(piece_columns, band_rows)).clip(job.cells);
                paint(job, part, &mut palette, &mut piece);
                for (from, to) in piece.chunks(part.width() as usize).zip(band.chunks_mut(width as usize)) {
                    to[start + left as usize..].iter_mut().zip(from).for_each(|(to, from)| *to = from.0);
                }
            }
        }
        stream.write_all(band[..((2 * band_rows).min(height - 2 * top) * width) as usize].as_flattened())?;
        progress.set(top);
    }
    stream.finish()?;
    Ok(writer.finish()?)
}

/// The pixels of some cells, as the file holds them: not premultiplied, and in the palette's colours.
fn paint(job: &mut Job, cells: Area<MapCell>, palette: &mut Palette, pixels: &mut Vec<Rgba>) {
    job.painter.pixels(job.map, job.viewport, cells, pixels);
    // As in an editor's export, the map's own background stays transparent. One that was asked for is painted.
    let background = job.painter.background();
    let backdrop = if job.painter.look().background.is_some() { background.into() } else { Rgba::CLEAR };
    for pixel in pixels.iter_mut().filter(|pixel| pixel.alpha() != u8::MAX) {
        *pixel = Rgba(pixel.over(backdrop).straight(background));
    }
    if palette.colors != Colors::True {
        for (y, row) in pixels.chunks_mut(cells.width() as usize).enumerate() {
            for (x, pixel) in (Camera::at(cells.min).fine().0..).zip(row) {
                let Rgb(r, g, b) = palette.shown(pixel.rgb(), x, y);
                *pixel = Rgba([r, g, b, pixel.alpha()]);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// On Linux the program seldom takes this way.
    #[test]
    fn a_copy_has_the_content_and_the_permissions_of_the_old_file_or_of_a_new_one() -> io::Result<()> {
        let folder = tempfile::tempdir()?;
        let mut picture = tempfile::tempfile_in(&folder)?;
        picture.write_all(b"whole")?;
        let other = File::create(folder.path().join("other"))?;

        let new = copied(&picture, folder.path(), None)?;
        assert_eq!(fs::read(&new)?, b"whole");
        assert_eq!(new.metadata()?.mode(), other.metadata()?.mode());

        other.set_permissions(Permissions::from_mode(0o662))?;
        let replacement = copied(&picture, folder.path(), Some(&other.metadata()?))?;
        assert_eq!(replacement.metadata()?.mode() & 0o777, 0o662);
        Ok(())
    }
}
