//! Image and REXPaint files, as maps and as tilesets.

use std::io::Write;

use png::{BitDepth, ColorType};

use crate::support::Folder;

fn png(color: ColorType, depth: BitDepth, width: u32, data: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, width, 1);
    encoder.set_color(color);
    encoder.set_depth(depth);
    if color == ColorType::Indexed {
        encoder.set_palette(vec![255, 0, 0, 0, 255, 0, 255, 0, 0, 0, 0, 255]);
    }
    encoder.write_header().unwrap().write_image_data(data).unwrap();
    bytes
}

#[test]
fn palette_indexes_and_greys_are_tile_numbers() {
    let folder = Folder::new();
    folder.write("map.png", png(ColorType::Indexed, BitDepth::Two, 5, &[0b0001_1011, 0b0100_0000]));
    assert_eq!(folder.ok("dump map.png"), "0,1,2,3,1\n");
    assert_eq!(folder.picture("map.png --zoom 1"), "RGRBG");
    assert_eq!(
        folder.write("map.png", png(ColorType::Grayscale, BitDepth::Eight, 2, &[0, 255])).picture("map.png --zoom 1"),
        "KW"
    );
    assert_eq!(
        folder.write("map.png", png(ColorType::Grayscale, BitDepth::Sixteen, 1, &[1, 4])).ok("dump map.png"),
        "260\n"
    );

    let mut bytes = Vec::new();
    let mut writer = pcx::WriterPaletted::new(&mut bytes, (3, 1), (72, 72)).unwrap();
    writer.write_row(&[200, 1, 0]).unwrap();
    writer.write_palette(&[0, 0, 255, 255, 255, 0]).unwrap();
    assert_eq!(folder.write("MAP.PCX", &bytes).ok("dump MAP.PCX"), "200,1,0\n");
    assert_eq!(folder.picture("MAP.PCX --zoom 1"), "KYB");
}

#[test]
fn a_true_colour_image_has_colours_and_no_numbers() {
    let folder = Folder::new();
    assert_eq!(folder.image("map.png", "RG .B").picture("map.png --zoom 2"), "RRGG RRGG ..BB ..BB");
    folder.refuses("dump map.png", &["map.png", "true-colour"]);
}

const SHEET: &str = "map.txt --tile-size 1 --zoom 1 --tileset";

#[test]
fn tga_tiff_ico_and_pnm_are_maps_and_tilesets() {
    let folder = Folder::new();
    folder.write("map.txt", "3 0 1").image("source.png", "RG BY");
    let source = image::open(folder.path("source.png")).unwrap();
    source.save(folder.path("a.ico")).unwrap();
    for name in ["a.tga", "a.tif", "a.tiff", "a.ppm"] {
        source.to_rgb8().save(folder.path(name)).unwrap();
    }
    for name in ["a.tga", "a.tif", "a.tiff", "a.ppm", "a.ico"] {
        assert_eq!(folder.picture(&format!("{name} --zoom 1")), "RG BY", "{name}");
        assert_eq!(folder.picture(&format!("{SHEET} {name}")), "YRG", "{name}");
    }
}

#[test]
fn a_tga_file_is_known_by_its_extension_or_its_footer() {
    // One column of two BGRA pixels, from the bottom up.
    let header = [0, 0, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 2, 0, 32, 8];
    let plain = [&header[..], &[255, 0, 0, 255], &[0, 0, 255, 128]].concat();
    let with_footer = [&plain[..], &[0; 8], b"TRUEVISION-XFILE.\0"].concat();
    let folder = Folder::new();
    assert_eq!(folder.write("A.TGA", &plain).picture("A.TGA --zoom 1"), "r B");
    assert_eq!(folder.write("a.dat", with_footer).picture("a.dat --zoom 1"), "r B");
    assert_eq!(folder.image("png.tga", "G").picture("png.tga --zoom 1"), "G");
    folder.write("a.png", &plain).refuses("render a.png", &["a.png", "not a PNG"]);
    folder.write("cut.tga", &plain[..20]).refuses("render cut.tga", &["cut.tga"]);
}

#[test]
fn a_pcx_file_may_have_three_or_four_planes_of_colour() {
    let red = include_bytes!("../fixtures/images/rgba.pcx");
    let folder = Folder::new();
    assert_eq!(folder.write("a.pcx", red).picture("a.pcx --zoom 1"), "RR");
    folder.write("a.pcx", &red[..140]).refuses("render a.pcx", &["a.pcx", "cut short"]);

    let translucent = [&red[..128], &[0xc1, 255, 0], &[0xc3, 0], &[0xc1, 255], &[128, 0xc1, 255]].concat();
    folder.write("map.txt", "1 0").write("a.pcx", translucent);
    assert_eq!(folder.picture(&format!("{SHEET} a.pcx")), "Br");

    // An odd width gives each line a byte of padding.
    let mut rgb = Vec::new();
    let mut writer = pcx::WriterRgb::new(&mut rgb, (1, 2), (72, 72)).unwrap();
    writer.write_row(&[255, 255, 0]).unwrap();
    writer.write_row(&[0, 0, 255]).unwrap();
    writer.finish().unwrap();
    assert_eq!(folder.write("a.pcx", rgb).picture("a.pcx --zoom 1"), "Y B");
}

/// Layers of 3x2 cells, each a code and whether it is transparent, column by column.
pub fn rexpaint(layers: &[[(u32, bool); 6]]) -> Vec<u8> {
    let mut data = [-1, layers.len() as i32].map(i32::to_le_bytes).concat();
    for layer in layers {
        data.extend([3, 2].map(i32::to_le_bytes).concat());
        for (code, is_clear) in layer {
            data.extend(
                [&code.to_le_bytes()[..], &[9, 8, 7], if *is_clear { &[255, 0, 255] } else { &[1, 2, 3] }].concat(),
            );
        }
    }
    let mut packer = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    packer.write_all(&data).unwrap();
    packer.finish().unwrap()
}

#[test]
fn each_rexpaint_cell_is_one_terminal_cell() {
    let below = [65, 1, 27, 201, 0, 254].map(|code| (code, false));
    let above = [(66, true), (66, true), (66, true), (66, true), (225, false), (66, true)];
    let folder = Folder::new();
    folder.write("art.xp", rexpaint(&[below, above]));
    assert_eq!(folder.ok("render art.xp --colors none"), "A←ß\n☺╔■\n");
    assert_eq!(folder.ok("render art.xp --colors true --size 1x1"), "\x1b[38;2;9;8;7;48;2;1;2;3mA\x1b[m\n");
    assert_eq!(folder.run(&["dump", "art.xp", "--layer", "Layer 2"]).out, "-1,-1,225\n-1,-1,-1\n");
}

/// Aseprite files, which these tests write chunk by chunk.
mod aseprite {
    use std::io::Write;

    use crate::support::Folder;

    const RED: [u8; 4] = [255, 0, 0, 255];
    const GREEN: [u8; 4] = [0, 255, 0, 255];
    const BLUE: [u8; 4] = [0, 0, 255, 255];
    const YELLOW: [u8; 4] = [255, 255, 0, 255];
    const CLEAR: [u8; 4] = [0; 4];

    fn words(values: &[u16]) -> Vec<u8> {
        values.iter().flat_map(|value| value.to_le_bytes()).collect()
    }

    fn longs(values: &[u32]) -> Vec<u8> {
        values.iter().flat_map(|value| value.to_le_bytes()).collect()
    }

    fn zlib(data: &[u8]) -> Vec<u8> {
        let mut encoder = flate2::write::ZlibEncoder::new(Vec::new(), Default::default());
        encoder.write_all(data).unwrap();
        encoder.finish().unwrap()
    }

    /// A chunk or a frame.
    fn block(kind: u16, parts: &[&[u8]]) -> Vec<u8> {
        let body = parts.concat();
        [longs(&[body.len() as u32 + 6]), words(&[kind]), body].concat()
    }

    struct Sprite {
        width: u16,
        height: u16,
        depth: u16,
        flags: u16,
        transparent_index: u8,
    }

    const SPRITE: Sprite = Sprite { width: 2, height: 1, depth: 32, flags: 1, transparent_index: 0 };

    impl Sprite {
        /// A file of one frame, whose pixels are twice as wide as high.
        fn file(&self, chunks: &[Vec<u8>]) -> Vec<u8> {
            let mut header = words(&[0, 0, 0xa5e0, 1, self.width, self.height, self.depth, self.flags]);
            header.resize(128, 0);
            header[28] = self.transparent_index;
            header[34..36].copy_from_slice(&[2, 1]);
            [header, block(0xf1fa, &[&words(&[chunks.len() as u16, 100, 0, 0, 0]), &chunks.concat()])].concat()
        }

        #[track_caller]
        fn picture(&self, chunks: &[Vec<u8>]) -> String {
            Folder::new().write("a.ase", self.file(chunks)).picture("a.ase --zoom 1")
        }
    }

    struct Layer {
        flags: u16,
        kind: u16,
        depth: u16,
        blend_mode: u16,
        opacity: u8,
    }

    const LAYER: Layer = Layer { flags: 1, kind: 0, depth: 0, blend_mode: 0, opacity: 255 };
    const GROUP: Layer = Layer { kind: 1, ..LAYER };
    const BACKGROUND: Layer = Layer { flags: 1 | 8, ..LAYER };

    impl Layer {
        /// The zeros at the end are an empty name, and the tileset of a tilemap layer.
        fn chunk(&self) -> Vec<u8> {
            let fields = [self.flags, self.kind, self.depth, 0, 0, self.blend_mode, self.opacity.into(), 0, 0, 0, 0];
            block(0x2004, &[&words(&fields)])
        }
    }

    struct Cel {
        layer: u16,
        left: i16,
        top: i16,
        opacity: u8,
        z_index: i16,
        width: u16,
        height: u16,
    }

    const CEL: Cel = Cel { layer: 0, left: 0, top: 0, opacity: 255, z_index: 0, width: 2, height: 1 };

    impl Cel {
        fn chunk(&self, kind: u16, content: &[u8]) -> Vec<u8> {
            let place = words(&[self.layer, self.left as u16, self.top as u16]);
            let size = words(&[self.width, self.height]);
            block(0x2005, &[&place, &[self.opacity], &words(&[kind, self.z_index as u16]), &[0; 5], &size, content])
        }

        fn raw(&self, pixels: &[u8]) -> Vec<u8> {
            self.chunk(0, pixels)
        }

        fn rgba(&self, pixels: &[[u8; 4]]) -> Vec<u8> {
            self.chunk(2, &zlib(pixels.as_flattened()))
        }

        fn tilemap(&self, cells: &[u32]) -> Vec<u8> {
            let masks = longs(&[0x1fff_ffff, X_FLIP, Y_FLIP, DIAGONAL_FLIP]);
            self.chunk(3, &[words(&[32]), masks, vec![0; 10], zlib(&longs(cells))].concat())
        }
    }

    const X_FLIP: u32 = 1 << 31;
    const Y_FLIP: u32 = 1 << 30;
    const DIAGONAL_FLIP: u32 = 1 << 29;

    /// Every entry has a name.
    fn palette(colors: &[[u8; 4]]) -> Vec<u8> {
        let count = colors.len() as u32;
        let entries: Vec<u8> = colors.iter().flat_map(|color| [&[1, 0], &color[..], &[1, 0, b'a']].concat()).collect();
        block(0x2019, &[&longs(&[count, 0, count - 1, 0, 0]), &entries])
    }

    /// Two tiles of 2x2 pixels: the empty one, and "RG BY".
    fn tileset() -> Vec<u8> {
        let pixels = zlib([CLEAR, CLEAR, CLEAR, CLEAR, RED, GREEN, BLUE, YELLOW].as_flattened());
        block(0x2023, &[&longs(&[0, 6, 2]), &words(&[2, 2]), &[0; 18], &longs(&[pixels.len() as u32]), &pixels])
    }

    #[test]
    fn a_sprite_is_a_sheet_and_is_measured_first() {
        let folder = Folder::new();
        folder.write("map.txt", "1 0").write("a.ase", SPRITE.file(&[LAYER.chunk(), CEL.rgba(&[RED, BLUE])]));
        assert_eq!(folder.picture(&format!("{} a.ase", super::SHEET)), "BR");

        let huge_cel = SPRITE.file(&[LAYER.chunk(), Cel { width: u16::MAX, height: u16::MAX, ..CEL }.rgba(&[RED])]);
        let huge_canvas = Sprite { width: u16::MAX, height: u16::MAX, ..SPRITE }.file(&[]);
        for file in [huge_cel, huge_canvas] {
            folder.write("a.ase", file).refuses("render a.ase", &["a.ase", "limit"]);
        }
    }

    #[test]
    fn grey_pixels_have_alpha() {
        assert_eq!(Sprite { depth: 16, ..SPRITE }.picture(&[LAYER.chunk(), CEL.raw(&[255, 255, 9, 0])]), "W.");
    }

    #[test]
    fn the_transparent_index_is_a_colour_only_on_the_background() {
        let sprite = Sprite { depth: 8, transparent_index: 1, ..SPRITE };
        assert_eq!(sprite.picture(&[palette(&[RED, GREEN]), LAYER.chunk(), CEL.raw(&[0, 1])]), "R.");
        assert_eq!(sprite.picture(&[palette(&[RED, GREEN]), BACKGROUND.chunk(), CEL.raw(&[0, 1])]), "RG");
    }

    #[test]
    fn old_palettes_count_unless_there_is_a_new_one() {
        let sprite = Sprite { depth: 8, ..SPRITE };
        let old = |kind, full| block(kind, &[&[2, 0], &[1, 1, full, full, 0], &[1, 1, 0, 0, full]]);
        let picture = |palettes: &[Vec<u8>]| sprite.picture(&[palettes, &[LAYER.chunk(), CEL.raw(&[1, 3])]].concat());
        assert_eq!(picture(&[old(0x04, 255)]), "YB");
        assert_eq!(picture(&[old(0x11, 63)]), "YB");
        assert_eq!(picture(&[palette(&[[255, 0, 0, 128]; 300]), old(0x04, 255)]), "rr");
    }

    #[test]
    fn a_hidden_group_hides_all_that_is_in_it() {
        let chunks = [
            Layer { flags: 0, ..GROUP }.chunk(),
            Layer { depth: 1, ..GROUP }.chunk(),
            Layer { depth: 2, ..LAYER }.chunk(),
            GROUP.chunk(),
            Layer { depth: 1, ..LAYER }.chunk(),
            Layer { depth: 1, flags: 0, ..LAYER }.chunk(),
            Cel { layer: 2, ..CEL }.rgba(&[RED, RED]),
            Cel { layer: 4, ..CEL }.rgba(&[GREEN, CLEAR]),
            Cel { layer: 5, ..CEL }.rgba(&[BLUE, BLUE]),
        ];
        assert_eq!(SPRITE.picture(&chunks), "G.");
    }

    #[test]
    fn reference_layers_colour_profiles_and_later_frames_are_left_out() {
        let folder = Folder::new();
        let reference = include_bytes!("../fixtures/images/reference.aseprite");
        let four_frames = include_bytes!("../fixtures/images/four-frames.aseprite");
        for file in [&reference[..], four_frames] {
            assert!(folder.write("a.ase", file).pixels("a.ase --zoom 1").pixels().all(|pixel| pixel.0 == RED));
        }
        folder.write("a.ase", include_bytes!("../fixtures/images/icc.aseprite")).ok("render a.ase");
    }

    #[test]
    fn opacity_counts_where_the_header_says_so() {
        let red = CEL.rgba(&[RED, RED]);
        assert_eq!(SPRITE.picture(&[LAYER.chunk(), Cel { opacity: 128, ..CEL }.rgba(&[RED, RED])]), "rr");

        let faint_layer = [Layer { opacity: 128, ..LAYER }.chunk(), red];
        assert_eq!(SPRITE.picture(&faint_layer), "rr");
        assert_eq!(Sprite { flags: 0, ..SPRITE }.picture(&faint_layer), "RR");

        let faint_group = [
            Layer { opacity: 128, ..GROUP }.chunk(),
            Layer { depth: 1, ..LAYER }.chunk(),
            Cel { layer: 1, ..CEL }.rgba(&[RED, RED]),
        ];
        assert_eq!(SPRITE.picture(&faint_group), "RR");
        assert_eq!(Sprite { flags: 3, ..SPRITE }.picture(&faint_group), "rr");
    }

    #[test]
    fn a_cel_is_cut_to_the_canvas() {
        let picture = |left, top| {
            SPRITE.picture(&[LAYER.chunk(), Cel { left, top, height: 2, ..CEL }.rgba(&[RED, GREEN, BLUE, YELLOW])])
        };
        assert_eq!(picture(-1, -1), "Y.");
        assert_eq!(picture(1, 0), ".R");
        assert_eq!(picture(i16::MIN, i16::MAX), "..");
    }

    #[test]
    fn a_z_index_moves_a_cel_among_the_layers() {
        let picture = |lower, upper| {
            let red = Cel { z_index: lower, ..CEL }.rgba(&[RED, RED]);
            let blue = Cel { layer: 1, z_index: upper, ..CEL }.rgba(&[BLUE, BLUE]);
            SPRITE.picture(&[LAYER.chunk(), LAYER.chunk(), red, blue])
        };
        assert_eq!(picture(0, 0), "BB");
        assert_eq!(picture(1, 0), "RR");
        assert_eq!(picture(0, -1), "RR");
        assert_eq!(picture(1, 1), "BB");
    }

    #[test]
    fn every_blend_mode_mixes_with_what_lies_below() {
        let expected: [[u8; 3]; 19] = [
            [90, 140, 220],  // Normal.
            [71, 55, 35],    // Multiply.
            [219, 185, 225], // Screen.
            [184, 110, 69],  // Overlay.
            [90, 100, 40],   // Darken.
            [200, 140, 220], // Lighten.
            [255, 222, 255], // Colour dodge.
            [99, 0, 6],      // Colour burn.
            [141, 115, 196], // Hard light.
            [187, 106, 84],  // Soft light.
            [110, 40, 180],  // Difference.
            [148, 130, 190], // Exclusion.
            [69, 131, 229],  // Hue.
            [185, 104, 55],  // Saturation.
            [79, 129, 209],  // Colour.
            [210, 110, 50],  // Luminosity.
            [255, 240, 255], // Addition.
            [110, 0, 0],     // Subtract.
            [255, 182, 46],  // Divide.
        ];
        let folder = Folder::new();
        for (blend_mode, expected) in (0..).zip(expected) {
            let chunks = [
                LAYER.chunk(),
                Layer { blend_mode, ..LAYER }.chunk(),
                CEL.rgba(&[[200, 100, 40, 255], CLEAR]),
                Cel { layer: 1, ..CEL }.rgba(&[[90, 140, 220, 255], GREEN]),
            ];
            let pixels = folder.write("a.ase", SPRITE.file(&chunks)).pixels("a.ase --zoom 1");
            let mixed = pixels.get_pixel(0, 0).0;
            let is_close = mixed.iter().zip(expected).all(|(channel, wanted)| channel.abs_diff(wanted) <= 1);
            assert!(is_close, "mode {blend_mode} gives {mixed:?}, not {expected:?}");
            assert_eq!(pixels.get_pixel(1, 0).0, GREEN, "mode {blend_mode} over nothing");
        }
    }

    #[test]
    fn a_tilemap_draws_its_tiles_flipped() {
        let cells = [1, 0, 1 | X_FLIP, 1 | Y_FLIP, 1 | DIAGONAL_FLIP, 1 | DIAGONAL_FLIP | X_FLIP, 99, 1];
        let chunks =
            [tileset(), Layer { kind: 2, ..LAYER }.chunk(), Cel { width: 4, height: 2, ..CEL }.tilemap(&cells)];
        assert_eq!(Sprite { width: 7, height: 4, ..SPRITE }.picture(&chunks), "RG..GRB BY..YBR RBBR..R GYYG..B");
    }

    #[test]
    fn a_damaged_file_is_drawn_or_refused_but_never_crashes() {
        let whole = SPRITE.file(&[
            block(0x04, &[&[1, 0, 0, 1, 9, 9, 9]]),
            palette(&[RED]),
            tileset(),
            Layer { kind: 2, ..LAYER }.chunk(),
            Layer { blend_mode: 12, ..LAYER }.chunk(),
            CEL.tilemap(&[1, 1 | DIAGONAL_FLIP]),
            Cel { layer: 1, ..CEL }.rgba(&[RED, BLUE]),
        ]);
        let folder = Folder::new();
        folder.write("a.ase", &whole).ok("info a.ase");
        folder.write("a.ase", &whole[..whole.len() - 1]).refuses("info a.ase", &["a.ase", "cut short"]);

        // The header is spared: it is mostly padding, and a large canvas would only be slow.
        let change = (128..whole.len(), proptest::prop_oneof![0..4_u8, 0..=u8::MAX]);
        crate::support::check(300, proptest::collection::vec(change, 1..4), |changes| {
            let mut damaged = whole.clone();
            for (offset, byte) in changes {
                damaged[offset] = byte;
            }
            let output = folder.write("a.ase", &damaged).run(&["info", "a.ase"]);
            assert!(matches!(output.status, 0 | 1), "{}", output.err);
        });
    }
}
