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

/// One frame of 2x1 pixels, with one layer whose cel declares a size.
fn aseprite(cel: [u16; 2]) -> Vec<u8> {
    let words = |words: &[u16]| Vec::from_iter(words.iter().flat_map(|word| word.to_le_bytes()));
    let mut header = words(&[200, 0, 0xa5e0, 1, 2, 1, 32, 1, 0]);
    header.resize(128, 0);
    let frame = words(&[74, 0, 0xf1fa, 2, 100, 0, 2, 0]);
    let layer = words(&[24, 0, 0x2004, 1, 0, 0, 0, 0, 0, 255, 0, 0]);
    let cel =
        [words(&[34, 0, 0x2005, 0, 0, 0]), vec![255], vec![0; 9], words(&cel), vec![255, 0, 0, 255, 0, 0, 255, 255]]
            .concat();
    [header, frame, layer, cel].concat()
}

#[test]
fn an_aseprite_file_is_a_sheet_and_is_measured_first() {
    let (folder, look) = (Folder::new(), "map.txt --tileset a.aseprite --tile-size 1 --zoom 1");
    assert_eq!(folder.write("map.txt", "1 0").write("a.aseprite", aseprite([2, 1])).picture(look), "BR");
    folder.write("a.aseprite", aseprite([u16::MAX; 2])).refuses(&format!("render {look}"), &["a.aseprite", "limit"]);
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
