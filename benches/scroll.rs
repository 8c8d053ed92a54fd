//! Bytes and processor time for a step, beside stock ratatui, on the bundled maps. Both sides draw the same widget,
//! and write to memory.

use std::cell::Cell;
use std::io;
use std::sync::Arc;

use ratatui::backend::CrosstermBackend;
use ratatui::layout::Rect;
use ratatui::widgets::Widget;
use ratatui::{Terminal, TerminalOptions, Viewport};
use tilescroll::{Camera, Capabilities, Look, Map, MapView, Presenter, Scroll};

use self::meters::{Counter, processor_time};

mod meters;

const SCREEN: Rect = Rect::new(0, 0, 200, 50);
/// The walk goes round a square of this side, so many times.
const SIDE: usize = 8;
const LAPS: usize = 20;

fn walk(
    name: &str,
    mut view: MapView,
    sent: &Cell<usize>,
    mut draw: impl FnMut(&mut MapView, Scroll) -> io::Result<()>,
) -> io::Result<()> {
    draw(&mut view, Scroll::default())?;
    let (first, start, mut by_axis) = (sent.take(), processor_time(), [0; 2]);
    for (leg, (columns, rows)) in [(1, 0), (0, 1), (-1, 0), (0, -1)].into_iter().cycle().take(4 * LAPS).enumerate() {
        for _ in 0..SIDE {
            view.scroll(columns, rows);
            draw(&mut view, Scroll::new(columns, rows))?;
        }
        by_axis[leg % 2] += sent.take();
    }
    let ([across, down], micros) =
        (by_axis.map(|bytes| bytes / (2 * SIDE * LAPS)), (processor_time() - start).as_micros());
    println!("  {name:24}{first:>12}{across:>12}{down:>12}{:>12}", micros / (4 * SIDE * LAPS) as u128);
    Ok(())
}

fn main() -> anyhow::Result<()> {
    let bricks = Map::open(concat!(env!("CARGO_MANIFEST_DIR"), "/maps/bricks.txt"))?;
    let basic = Capabilities {
        erase: true,
        last_column: true,
        line_feed: true,
        repeat: true,
        repeat_to_edge: true,
        ..Capabilities::default()
    };
    println!("{:26}{:>12}{:>12}{:>12}{:>12}", "200x50, true colour", "first B", "across B", "up/down B", "step us");
    for (name, map, start) in
        [("island", Map::island(), Camera::new(420, 320)), ("bricks, on a fixed sky", bricks, Camera::new(99, 1))]
    {
        println!("{name}");
        let (map, sent) = (Arc::new(map), &Cell::new(0));
        let view = || {
            let mut view = MapView::new(map.clone(), Look::default());
            view.set_camera(start);
            view
        };
        let options = TerminalOptions { viewport: Viewport::Fixed(SCREEN) };
        let mut terminal = Terminal::with_options(CrosstermBackend::new(io::BufWriter::new(Counter(sent))), options)?;
        walk("stock ratatui", view(), sent, |view, _| {
            terminal.draw(|frame| frame.render_widget(view, SCREEN)).map(drop)
        })?;
        for (name, capabilities) in [
            ("plain diff", Capabilities::PLAIN),
            ("shift", basic),
            ("shift and copy", Capabilities { copy: true, ..basic }),
        ] {
            let mut presenter = Presenter::new(capabilities);
            walk(name, view(), sent, |view, scroll| {
                presenter.draw(&mut Counter(sent), SCREEN.as_size(), |buffer| {
                    view.render(SCREEN, buffer);
                    scroll
                })
            })?;
        }
    }
    Ok(())
}
