//! `render -o`: the same picture as a PNG, a band at a time.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{Context, Result, ensure};
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

use super::progress::Progress;
use super::render::Job;
use crate::map::{Area, Point, Rgb, Rgba};
use crate::paint::{Colors, Palette};

/// About how many map pixels are composited at once, along a side: small enough for the processor's cache.
const PIECE_SIDE: f64 = 256.0;
/// About how many pixels a band holds.
const BAND_PIXELS: i64 = 1 << 20;

/// An existing file is replaced only once the new one is whole.
pub(super) fn save(job: Job, path: &Path) -> Result<()> {
    let context = || path.display().to_string();
    let signal = Arc::new(AtomicUsize::new(0));
    // A device or a pipe is written to, not replaced.
    if path.metadata().is_ok_and(|metadata| !metadata.is_file()) {
        return write(job, File::create(path).with_context(context)?, &signal).with_context(context);
    }
    for number in [SIGHUP, SIGINT, SIGTERM] {
        signal_hook::flag::register_usize(number, signal.clone(), number as usize)?;
    }
    let path = &path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let draft = path.with_extension(format!("{}.part", std::process::id()));
    let file = File::create_new(&draft).with_context(context)?;
    let kept_private = path.metadata().map_or(Ok(()), |metadata| file.set_permissions(metadata.permissions()));
    let saved = kept_private
        .map_err(Into::into)
        .and_then(|()| write(job, file, &signal))
        .and_then(|()| Ok(fs::rename(&draft, path)?));
    if saved.is_err() {
        let _ = fs::remove_file(&draft);
    }
    match signal.load(Ordering::Relaxed) {
        0 => saved.with_context(context),
        number => Ok(signal_hook::low_level::emulate_default_handler(number as i32)?),
    }
}

fn write(Job { map, mut painter, shot, columns, rows }: Job, file: File, signal: &AtomicUsize) -> Result<()> {
    let progress = Progress::start("rendering", true);
    // The last row of cells may hold only one row of the map's pixels.
    let height = (2 * rows).min(painter.scale().halves(map.bounds.height()) - 2 * shot.camera.y);
    let mut encoder = png::Encoder::new(BufWriter::new(file), columns.try_into()?, height.try_into()?);
    encoder.set_color(png::ColorType::Rgba);
    // Tiles repeat along a row, which plain deflate finds quickly and filters only hide.
    encoder.set_deflate_compression(png::DeflateCompression::Level(2));
    encoder.set_filter(png::Filter::NoFilter);
    let mut writer = encoder.write_header()?;
    let mut stream = writer.stream_writer_with_size(1 << 16)?;

    // As in an editor's export, the map's own background stays transparent. One that was asked for is painted.
    let (behind, look) = (painter.background(), painter.look());
    let ground = if look.background.is_some() { behind.into() } else { Rgba::CLEAR };
    let mut palette = Palette::new(look.colors);
    let finish = |pixel: Rgba| if pixel.alpha() == u8::MAX { pixel.0 } else { pixel.over(ground).straight(behind) };

    let piece_columns = (PIECE_SIDE / painter.scale().cell[0].clamp(1.0, 16.0)) as i64;
    let band_rows = (BAND_PIXELS / (2 * columns)).clamp(1, piece_columns / 2);
    let (mut band, mut piece) = (vec![[0; 4]; (2 * band_rows * columns) as usize], Vec::new());
    for top in (0..rows).step_by(band_rows as usize) {
        for left in (0..columns).step_by(piece_columns as usize) {
            ensure!(signal.load(Ordering::Relaxed) == 0, "interrupted");
            let part =
                Area::at(Point::new(left, top), piece_columns, band_rows).intersection(Area::sized(columns, rows));
            painter.pixels(map, shot, part, &mut piece);
            for (from, to) in piece.chunks(part.width() as usize).zip(band.chunks_mut(columns as usize)) {
                to[left as usize..].iter_mut().zip(from).for_each(|(to, &from)| *to = finish(from));
            }
        }
        if palette.colors != Colors::True {
            for (y, row) in band.chunks_mut(columns as usize).enumerate() {
                for (x, pixel) in (shot.camera.fine().0..).zip(row) {
                    let Rgb(r, g, b) = palette.shown(Rgba(*pixel).rgb(), x, y);
                    *pixel = [r, g, b, pixel[3]];
                }
            }
        }
        stream.write_all(band[..((2 * band_rows).min(height - 2 * top) * columns) as usize].as_flattened())?;
        progress.set(top + band_rows, rows + band_rows);
    }
    stream.finish()?;
    Ok(writer.finish()?)
}
