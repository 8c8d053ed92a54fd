//! Loads a map with the `tiled` crate: `tiled-peer MAP.tmx`.

use std::{env, error::Error};

fn main() -> Result<(), Box<dyn Error>> {
    let map = tiled::Loader::new().load_tmx_map(env::args_os().nth(1).ok_or("usage: tiled-peer MAP.tmx")?)?;
    println!("{}x{}", map.width, map.height);
    Ok(())
}
