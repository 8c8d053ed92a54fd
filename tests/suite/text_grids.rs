//! Grids of numbers, as people save them.

use crate::support::Folder;

const CLEAN: &str = "1,20,3,0\n-1,5,6,7\n8,9,10,300\n";

#[test]
fn every_spelling_gives_the_same_grid() {
    let utf16: Vec<u8> =
        format!("\u{feff}{}", CLEAN.replace(',', "\t")).encode_utf16().flat_map(u16::to_le_bytes).collect();
    let spellings = [
        CLEAN.replace(',', " "),
        CLEAN.replace(',', "\t"),
        CLEAN.replace(',', ";"),
        CLEAN.replace(',', ", "),
        CLEAN.replace('\n', "\r\n"),
        CLEAN.replace('\n', "\r"),
        CLEAN.replace('\n', ",\n"),
        CLEAN.replace('\n', "\n\n,,,\n"),
        CLEAN.trim_end().to_owned(),
        format!("\u{feff}{CLEAN}\x1a"),
        format!("Level 1\n\nA,B,C,D\n{CLEAN}"),
        format!("sep=,\nSaved 2027-01-02 10:30,,,\n{CLEAN}\nMade by me, version 2\n"),
        format!("MUSIC 3\nSPEED 0.3\nDATA\n{CLEAN}{{\nX 20\nY 313\n}}\n2\n"),
        "# the cave\n  1  20   3   0\n# deeper\n -1   5   6   7\n  8   9  10 300 \n".to_owned(),
        "\"1\",\"20\",\"3\",\"0\"\n\"-1\",\"5\",\"6\",\"7\"\n\"8\",\"9\",\"10\",\"300\"\n".to_owned(),
        "\"1,20,3,0\"\n\"-1,5,6,7\"\n\"8,9,10,300\"\n".to_owned(),
        ",1,20,3,0,,\n,-1,5,6,7,,\n,8,9,10,300,,\n".to_owned(),
        "[\n[1, 20, 3, 0],\n[-1, 5, 6, 7],\n[8, 9, 10, 300]\n]\n".to_owned(),
        "1,0;20,0;3,0;0,0\n−1;5;6;7\n8.0;9.0;1.000000e+01;300\n".to_owned(),
    ];
    let folder = Folder::new();
    for spelling in
        spellings.iter().map(String::as_bytes).chain([&utf16[..], &[b"Caf\xe9\n", CLEAN.as_bytes()].concat()])
    {
        folder.write("Mön map.CSV", spelling);
        let output = folder.run(&["dump", "Mön map.CSV"]);
        assert_eq!(output.out, CLEAN, "{:?}: {}", String::from_utf8_lossy(spelling), output.err);
    }
}

#[test]
fn a_faulty_row_is_an_error_with_its_line_and_never_dropped() {
    let faults = [
        ("1 2 x 4\n1 2 3 4\n1 2 3 4\n", 1, "\"x\""),
        ("title\nl 2 3 4\n1 2 3 4\n", 2, "\"l\""),
        ("1 2 3 4\n1 2O 3 4\n1 2 3 4\n", 2, "\"2O\""),
        ("1 2 3 4\n1 2 3 4\n1 2 3 ?\n", 3, "\"?\""),
        ("1,2,3,4\n1,2,3,4\n1,2.3,4\n", 3, "\"2.3\""),
        ("1 2 3\n1 2 3 4\n1 2 3 4\n", 1, "3 numbers"),
        ("1 2 3 4\n1 2 3\n1 2 3 4\n", 2, "3 numbers"),
        ("1 2 3 4\n\n1 2 3 4\n1 2", 4, "2 numbers"),
        ("1,2,3,4\n1,,3,4\n", 2, "column 2 is empty"),
        (",2,3,4\n1,2,3,\n1,2,3,\n", 1, "column 1 is empty"),
        ("1\t\t2\n\t3\t4\n", 2, "is empty"),
        ("1 2 3 4\nlayer two\n1 2 3 4\n", 2, "\"layer\""),
        ("1;2\n1.000;2\n", 2, "\"1.000\""),
        ("1 2\n1 99999999999\n", 2, "out of range"),
    ];
    for (text, line, cause) in faults {
        Folder::new().write("map.txt", text).refuses("dump map.txt", &[&format!("map.txt:{line}:"), cause]);
    }
}

#[test]
fn tileds_csv_export_keeps_its_flips() {
    let folder = Folder::new();
    folder.image("sheet.png", "RG BY").write("map.csv", "0,-2147483648,1073741824\n");
    assert_eq!(folder.picture("map.csv --tileset sheet.png --tile-size 2 --zoom 2"), "RGGRBY BYYBRG");
    assert_eq!(folder.ok("dump map.csv"), "0,0,0\n");
}
