//! What the program says, word for word. After a deliberate change, `INSTA_UPDATE=always cargo test` rewrites the
//! snapshots.

use insta::assert_snapshot;

use crate::support::{Folder, csv_layer, tmx};

#[test]
fn each_command_has_its_help() {
    let folder = Folder::new();
    assert_snapshot!("help", folder.ok("--help"));
    for command in ["render", "dump", "info", "tiles", "completions", "man"] {
        assert_snapshot!(format!("help_{command}"), folder.ok(&format!("{command} --help")));
    }
}

#[test]
fn errors_say_where_and_what() {
    let size = r#"width="2" height="1" tilewidth="8" tileheight="8""#;
    let folder = Folder::new();
    folder
        .image("sheet.png", "RG")
        .write("a.txt", "0 1\n")
        .write("empty.txt", "")
        .write("binary.txt", [0, 1, 2])
        .write("typo.csv", "1,2,3\n4,x,6\n7,8,9\n")
        .write("tiles.toml", "[tiles.0]\nglyphs = 7\n")
        .write("level.tscn", "[gd_scene]")
        .write("short.tmx", tmx(size, &csv_layer("", "1")))
        .write("cut.tmx", format!("<map {size}>\n<layer>"))
        .write("huge.tmx", tmx(&size.replace('8', "99999"), ""))
        .write("lost.tmx", tmx(size, r#"<tileset firstgid="1" source="lost.tsx"/>"#));
    let commands = [
        "a.txt",
        "rendr a.txt",
        "render",
        "render a.txt --what",
        "render a.txt --zoom 0",
        "render a.txt --at 1",
        "render a.txt --size 0x5",
        "render a.txt --colors 8",
        "render a.txt --background blurple",
        "render a.txt -o a.jpg",
        "render a.txt --tileset sheet.png",
        "render a.txt --tileset sheet.png --tile-size 64",
        "render a.txt --tileset sheet.png --tile-size 1 -o sheet.png",
        "render a.txt --tileset tiles.toml",
        "dump a.txt --layer sky",
        "render nothing.txt",
        "render empty.txt",
        "render binary.txt",
        "render typo.csv",
        "render tiles.toml",
        "render level.tscn",
        "render short.tmx",
        "render cut.tmx",
        "render huge.tmx",
        "render lost.tmx",
    ];
    let transcript = commands.map(|command| {
        let output = folder.run(&Vec::from_iter(command.split(' ')));
        assert_eq!(output.out, "", "{command}");
        format!("$ tilescroll {command}\n{}[status {}]\n", output.err, output.status)
    });
    assert_snapshot!("errors", transcript.join("\n"));
}
