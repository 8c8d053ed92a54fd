//! Aseprite files, flattened to one image. The format is described in Aseprite's `docs/ase-file-specs.md`.
//!
//! A sprite is a table of layers by frames. A *cel* is what one layer shows in one frame.

mod blend;
mod fields;
mod palette;
mod parse;
mod render;
mod sprite;

use anyhow::Result;
use image::{GenericImage, RgbaImage};

use self::render::Renderer;
use super::buffer::transparent_image;
use crate::load::limits::Budget;

const DAMAGED: &str = "the Aseprite file is damaged or cut short";

pub(super) fn has_signature(bytes: &[u8]) -> bool {
    bytes.len() >= parse::HEADER_LENGTH && bytes[4..6] == [0xe0, 0xa5]
}

/// Draws every frame, in rows `frame_grid_width` pixels wide, or else only the first frame.
pub(super) fn decode(bytes: &[u8], frame_grid_width: Option<u32>, budget: &mut Budget) -> Result<RgbaImage> {
    let sprite = parse::sprite(bytes)?;
    let size = sprite.header.size;
    let grid = match frame_grid_width {
        Some(width) => FrameGrid::like_ldtk(sprite.header.frame_count, width / size.width),
        None => FrameGrid { columns: 1, rows: 1 },
    };
    let mut sheet = transparent_image(grid.columns * size.width, grid.rows * size.height, budget)?;
    let mut renderer = Renderer::new(&sprite, budget);
    for (index, frame) in (0..grid.columns * grid.rows).zip(&sprite.frames) {
        let left = index % grid.columns * size.width;
        let top = index / grid.columns * size.height;
        renderer.draw_frame(frame, &mut sheet.sub_image(left, top, size.width, size.height))?;
    }
    Ok(sheet)
}

/// How frames are laid out on a sheet: left to right, then top to bottom.
struct FrameGrid {
    columns: u32,
    rows: u32,
}

impl FrameGrid {
    /// LDtk uses the smallest square that holds every frame, even if its last row stays empty. The project's own
    /// number of columns is kept when it differs, because the project's tiles were picked from such a sheet.
    fn like_ldtk(frame_count: u32, columns: u32) -> Self {
        let square_side = f64::from(frame_count).sqrt().ceil() as u32;
        let columns = columns.clamp(1, frame_count);
        Self { columns, rows: frame_count.div_ceil(columns).max(square_side) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::load::limits::PIXELS;

    /// Red, green, blue and yellow frames of 16x16 pixels.
    const FOUR_FRAMES: &[u8] = include_bytes!("../../../tests/fixtures/images/four-frames.aseprite");

    /// The sheet as one letter for each frame, and one word for each row.
    fn layout(bytes: &[u8], frame_grid_width: Option<u32>) -> String {
        let sheet = decode(bytes, frame_grid_width, &mut Budget::new(PIXELS)).unwrap();
        let letter = |x, y| match sheet.get_pixel(x, y).0 {
            [255, 0, 0, 255] => 'R',
            [0, 255, 0, 255] => 'G',
            [0, 0, 255, 255] => 'B',
            [255, 255, 0, 255] => 'Y',
            [0, 0, 0, 0] => '.',
            _ => '?',
        };
        let row = |y| (0..sheet.width()).step_by(16).map(|x| letter(x, y)).collect::<String>();
        (0..sheet.height()).step_by(16).map(row).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn frames_fill_a_grid_of_the_given_width() {
        assert_eq!(layout(FOUR_FRAMES, None), "R");
        assert_eq!(layout(FOUR_FRAMES, Some(32)), "RG BY");
        assert_eq!(layout(FOUR_FRAMES, Some(48)), "RGB Y..");
        assert_eq!(layout(FOUR_FRAMES, Some(0)), "R G B Y");
        assert_eq!(layout(FOUR_FRAMES, Some(u32::MAX)), "RGBY ....");
    }

    #[test]
    fn the_grid_keeps_the_empty_last_row_that_ldtk_shows() {
        let mut two_frames = FOUR_FRAMES.to_vec();
        two_frames[6] = 2;
        assert_eq!(layout(&two_frames, Some(32)), "RG ..");
    }

    #[test]
    fn a_linked_cel_shows_the_pixels_of_an_earlier_frame() {
        // The last cel is retyped as a link. Its width then stands where a link names its frame.
        const CEL_TYPE: usize = 0x16e;
        const LINKED_FRAME: usize = 0x177;
        let mut bytes = FOUR_FRAMES.to_vec();
        bytes[CEL_TYPE] = 1;
        bytes[LINKED_FRAME] = 1;
        assert_eq!(layout(&bytes, Some(32)), "RG BG");

        bytes[LINKED_FRAME] = 3;
        assert!(decode(&bytes, Some(32), &mut Budget::new(PIXELS)).is_err(), "a cel cannot link to itself");
    }
}
