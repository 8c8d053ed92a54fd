//! Maps in plain text, as people type, print and save them.

use crate::support::Folder;

const CLEAN: &str = "1,20,3,0\n-1,5,6,7\n8,9,10,300\n";

/// Each fault is a file's text, the line that the error must name, and a part of its cause.
#[track_caller]
fn assert_refused(faults: &[(&str, usize, &str)]) {
    for (text, line, cause) in faults {
        Folder::new().write("map.txt", text).refuses("dump map.txt", &[&format!("map.txt:{line}:"), cause]);
    }
}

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
    assert_refused(&faults);
}

#[test]
fn tileds_csv_export_keeps_its_flips() {
    let folder = Folder::new();
    folder.image("sheet.png", "RG BY").write("map.csv", "0,-2147483648,1073741824\n");
    assert_eq!(folder.picture("map.csv --tileset sheet.png --tile-size 2 --zoom 2"), "RGGRBY BYYBRG");
    assert_eq!(folder.ok("dump map.csv"), "0,0,0\n");
}

fn dump(name: &str, text: &str) -> String {
    let output = Folder::new().write(name, text).run(&["dump", name]);
    output.out + &output.err
}

#[test]
fn arrays_give_the_same_grid_in_every_language() {
    let spellings = [
        "[[1,20,3,0],[-1,5,6,7],[8,9,10,300]]",
        &serde_json::to_string_pretty(&[[1, 20, 3, 0], [-1, 5, 6, 7], [8, 9, 10, 300]]).unwrap(),
        r#"{"name": "cave [2]", "start": [1, 2], "tiles": [[1,20,3,0],[null,5,6,7],[8,9,10,300]]}"#,
        "level = [[1, 20, 3, 0],  # Bob's row [1]\n [-1, 5, 6, 7],\n [8, 9, 10, 300]]\nprint(level[0][1])",
        "LEVEL = (\n    (1, 20, 3, 0),\n    (None, 5, 6, 7),\n    (8, 9, 10, 300),\n)",
        "[[  1  20   3\n    0]\n [ -1   5   6\n    7]\n [  8   9  10\n  300]]",
        "array([[  1.,  20.,   3.,   0.],\n       [ -1.,   5.,   6.,   7.],\n       [  8.,   9.,  10., 300.]], dtype=float32)",
        "[1, 20, 3, 0]\n[-1, 5, 6, 7]\n[8, 9, 10, 300]",
        "#include <stdint.h>\nint map[3][4] = {{1, 20u, 3, 0}, /* water */\n {-1, 5, 6, 7}, // deep\n {8, 9, 0x0A, 300}};",
        "const short map[3 * 4] = { 1, 20, 3, 0, /* a\nb */\n -1, 5, 6, 7,\n 8, 9, 10, 300 };\n",
        "let map: [[i32; 4]; 3] = [[1, 20, 3, 0], [-1, 5, 6, 7], [8, 9, 10, 300]];",
        "local map = { -- the cave\n{1,20,3,0},\n{-1,5,6,7},\n{8,9,10,300}\n}\nreturn map",
        r#"[["1","20","3","0"],["-1","5","6","7"],["8","9","10","300"]]"#,
    ];
    for spelling in spellings {
        for name in ["map.json", "map.txt"] {
            assert_eq!(dump(name, spelling), CLEAN, "{spelling}");
        }
    }
    assert_eq!(dump("a", "[[1],[2]]"), "1\n2\n");
    assert_eq!(dump("a", "[[1,2]]"), "1,2\n");
    assert_eq!(dump("a", "[[ True False]\n [False  True]]"), "1,0\n0,1\n");
}

#[test]
fn headers_that_give_the_size_or_label_the_columns_are_passed_over() {
    let indexed = |separator: &str, first: usize| {
        let row = |(index, row): (usize, &str)| format!("{index},{row}\n").replace(',', separator);
        String::from_iter((first..).zip(CLEAN.lines()).map(row))
    };
    let spellings = [
        format!("4 3\n{CLEAN}"),
        format!("3,4\n{CLEAN}"),
        format!("4\n3\n{CLEAN}"),
        format!("The cave\n3 4\n\n1 1\n{CLEAN}2 2\n"),
        format!("4 3 16\n{}", CLEAN.replace(',', " ")),
        format!("Level (10, 20)\n{CLEAN}"),
        format!("##########\n# The cave\n##########\n{CLEAN}"),
        format!(",0,1,2,3\n{}", indexed(",", 0)),
        format!("\"\",\"V1\",\"V2\",\"V3\",\"V4\"\n{}", indexed(",", 1)),
        format!("\t0\t1\t2\t3\n{}", indexed("\t", 0)),
        format!("   0  1  2  3\n{}\n[3 rows x 4 columns]", indexed("  ", 0)),
        CLEAN.replace("20", "0x14").replace("300", "0X12c"),
    ];
    for spelling in spellings {
        assert_eq!(dump("map.csv", &spelling), CLEAN, "{spelling}");
    }
    // These could be rows, so they are.
    assert_eq!(dump("a", "2 2\n1 1\n1 1"), "2,2\n1,1\n1,1\n");
    assert_eq!(dump("a", "0,1,2\n5,5,5"), "0,1,2\n5,5,5\n");
}

#[test]
fn each_digit_of_a_row_with_no_separators_is_a_tile() {
    let spellings = [
        "00100\n12345\n",
        "Level 1\n5 2\n00100\n\n# deeper down\n12345\n",
        "2\n5\n00100\r\n12345\r\n",
        "\"00100\",\n\"12345\",\n",
        "map = [\n  '00100',\n  '12345',\n]",
    ];
    for spelling in spellings {
        assert_eq!(dump("a", spelling), "0,0,1,0,0\n1,2,3,4,5\n", "{spelling}");
    }
    assert_eq!(dump("a", &"9".repeat(30)), format!("{}9\n", "9,".repeat(29)));
    assert_eq!(dump("a", "10\n-1\n300"), "10\n-1\n300\n");
}

/// The map as characters again, with `_` for an empty tile.
fn characters(text: &str) -> String {
    let dumped = dump("map.txt", text);
    let tile = |number: &str| number.parse().map_or('_', |code| char::from_u32(code).unwrap());
    Vec::from_iter(dumped.lines().map(|row| String::from_iter(row.split(',').map(tile)))).join(" ")
}

#[test]
fn characters_are_tiles_with_or_without_separators() {
    let spellings = [
        "####\n#@ 7#\n #é,\n",
        "; 12\n\n####  \r\n#@ 7#\r\n #é,\r\nTitle: The first\nAuthor: A. N. Other\n",
        "5 3\n####\n#@ 7#\n #é,",
        "type octile\nheight 3\nwidth 5\nmap\n####\n#@ 7#\n #é,",
        "level = \"\"\"\n####\n#@ 7#\n #é,\n\"\"\"",
        "# # # #\n# @   7 #\n  # é ,",
        "Level 1,,,,\n,,,,\n#,#,#,#,\n#,@,,7,#\n,#,é,\",\",\n",
        "#;#;#;#\n \n#;@;;7;#\n;#;é;,",
        "#\t#\t#\t#\n#\t@\t\t7\t#\n\t#\té\t,",
        "LEVEL = [\n    \"####\",\n    \"#@ 7#\",\n    \" #é,\",\n]",
        r##"[["#","#","#","#"],["#","@"," ","7","#"],["","#","é",","]]"##,
    ];
    for spelling in spellings {
        assert_eq!(characters(spelling), "####_ #@_7# _#é,_", "{spelling}");
    }
    for same in [
        "W,W,W,W\nW,.,.,W\n,,7,\nW,W,W,W",
        "abcde\nfghij\nklmno",
        "11111\n1P0C1\n1100E",
        "|---|\n|.@.|\n|---|",
        "|    |\n| @  |\n|    |",
        ",..,\"\n.,\"\".\n..,.,",
        "<..>\n[12]\n{()}",
        "########\n#.exit.#\n########",
        "#####\n\nLevel 2\n#####",
    ] {
        let rows: Vec<String> = match same.starts_with('W') {
            true => vec!["WWWW".into(), "W..W".into(), "__7_".into(), "WWWW".into()],
            false => {
                let width = same.lines().map(str::len).max().unwrap();
                same.lines().map(|row| format!("{row:width$}").replace(' ', "_")).collect()
            }
        };
        assert_eq!(characters(same), rows.join(" "));
    }
}

#[test]
fn a_line_that_could_be_part_of_the_map_is_never_passed_over() {
    let faults = [
        ("10,WALL,WALL,WALL\n50,60,70,80\n90,10,20,30\n", 1, "\"WALL\""),
        ("WALL,WALL,WALL\n1,2,3\n4,5,6\n", 1, "\"WALL\""),
        ("10,20,30\n40,50,60\n70,xx,yy\n", 3, "\"xx\""),
        ("1 2 3\n4 5 6\nxx yy zz\n", 3, "\"xx\""),
        ("1,2,3\n4,5,6\n#REF!,8,9\n", 3, "#REF!"),
        ("1,1,1\n1,P,1\n1,1,1\n", 2, "\"P\""),
        ("9 9\n1 2 3\n4 5 6\n", 1, "2 numbers"),
        ("3 2\n1 2 3\n4 5 6\n7 8 9\n", 1, "2 numbers"),
        ("9 9\n###\n#.#\n", 1, "size"),
        ("00000\n00x00\n11111\n", 2, "\"x\""),
        ("0O000\n00000\n1l111\n", 1, "\"O\""),
        ("00000\n0000\n11111\n", 2, "4 digits"),
        ("W,W,W\nW,door,W\nW,W,W\n", 2, "\"door\""),
        ("###\n#\x1b#\n", 2, "control character"),
        ("[[1,2],\n[3,x]]", 2, "\"x\""),
        ("[[x,1],\n[2,3],[4,5]]", 1, "\"x\""),
        ("[[1,2],\n[3]]", 2, "1 numbers"),
        ("[[1,2],\n[3,4],\n5]", 3, "between the rows"),
        ("[[1,2],\n[3,4],\n[5,", 1, "never closed"),
        ("[[[1,2],[3,4]],\n[[5,6],[7,8] ]]", 1, "beside the array on line 2"),
        ("[[1 2 ... 8 9]\n [1 2 ... 8 9]]", 1, "numpy"),
        ("[\n1,\n2,\n3\n]", 1, "flat"),
        ("{\"width\": 2, \"data\": [1, 2, 3, 4]}", 1, "flat"),
        ("[[1,2,3],\n[4,5,6]]\n7,8,9", 3, "outside"),
    ];
    assert_refused(&faults);
}

#[test]
fn prose_and_source_code_are_not_maps() {
    for text in
        ["hello", "Dear Ann,\n\nthe maps are done.\n--\nBob", include_str!("main.rs"), include_str!("../../README.md")]
    {
        Folder::new().write("a.txt", text).refuses("info a.txt", &["a.txt"]);
    }
}

#[test]
fn info_lists_the_lines_that_were_passed_over() {
    let folder = Folder::new();
    folder.write("a.txt", "The cave\n\n3 2\n1 2 3\n# deeper\n4 5 6\n\nby Ann\n");
    assert!(
        folder.ok("info a.txt").ends_with("line 1: The cave\n  line 3: 3 2\n  line 5: # deeper\n  line 8: by Ann\n")
    );
    assert_eq!(folder.info("a.txt")["skipped_lines"][3], serde_json::json!({"line": 8, "text": "by Ann"}));
}

#[test]
fn characters_show_themselves_unless_a_tileset_names_them() {
    let folder = Folder::new();
    let shown = folder.write("a.txt", "#.~\n@地1\n").ok("render a.txt --colors true");
    assert!(["~", "@", "5730", "1"].iter().all(|part| shown.contains(part)) && !shown.contains(['#', '地']));
    folder
        .write("b.txt", "#.\n1#")
        .write("b.toml", "[tiles.'#']\nbg = 'red'\n[tiles.'.']\nbg = 'blue'\n[tiles.1]\nbg = 'lime'");
    assert_eq!(folder.picture("b.txt --zoom 1"), "RB GR");
    assert_eq!(folder.info(concat!(env!("CARGO_MANIFEST_DIR"), "/maps/dungeon.txt"))["height"], 17);
}
