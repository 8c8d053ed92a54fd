//! What frames cost in bytes.

use ratatui::buffer::Buffer;
use ratatui::layout::{Rect, Size};
use ratatui::style::{Color, Style, Stylize};
use ratatui::widgets::{Block, Clear, Paragraph, Widget};
use tilescroll::{Camera, Capabilities, Look, Map, MapView, Presenter, Scroll};

use crate::support::BRICKS;
use crate::support::emulator::Kind;

const XTERM: Capabilities = Kind::Vt420.capabilities();

fn draw_panel(area: Rect, buffer: &mut Buffer) {
    Clear.render(area, buffer);
    let block = Block::bordered().border_style(Style::new().reversed()).bg(Color::Blue);
    Paragraph::new("a panel").bold().block(block).render(area, buffer);
}

/// The bytes of the first frame, and of each step.
fn costs(map: Map, start: Camera, capabilities: Capabilities, panel: Rect, steps: &[(i64, i64)]) -> Vec<usize> {
    let (mut view, mut presenter) = (MapView::new(map, Look::default()), Presenter::new(capabilities));
    view.set_camera(start);
    let cost = |&(columns, rows): &(i64, i64)| {
        let mut bytes = Vec::new();
        let render = |buffer: &mut Buffer| {
            view.scroll(columns, rows);
            view.render(buffer.area, buffer);
            draw_panel(panel, buffer);
            Scroll::new(columns, rows)
        };
        presenter.draw(&mut bytes, Size::new(200, 50), render).unwrap();
        bytes.len()
    };
    [(0, 0)].iter().chain(steps).map(cost).collect()
}

fn island_costs(capabilities: Capabilities, panel: Rect, steps: &[(i64, i64)]) -> Vec<usize> {
    costs(Map::island(), Camera::new(420, 320), capabilities, panel, steps)
}

#[test]
fn a_step_sends_its_strip_and_no_change_sends_nothing() {
    let steps = [(1, 0), (-1, 0), (0, 1), (0, -1), (0, 0)];
    let [plain, shifted, copied] =
        [Capabilities::PLAIN, Capabilities::default(), XTERM].map(|can| island_costs(can, Rect::ZERO, &steps));
    for step in 1..=4 {
        assert!(shifted[step] * if step <= 2 { 80 } else { 25 } < plain[step], "{shifted:?} against {plain:?}");
        assert!(copied[step] < shifted[step], "{copied:?} against {shifted:?}");
    }
    assert!(copied[0] < shifted[0] && shifted[0] < plain[0]);
    assert_eq!([plain[5], shifted[5], copied[5]], [0; 3]);
}

#[test]
fn a_panel_is_not_sent_again_for_a_step_across() {
    let bare = island_costs(Capabilities::default(), Rect::ZERO, &[(1, 0)])[1];
    for panel in [Rect::new(150, 0, 50, 16), Rect::new(70, 10, 60, 20)] {
        assert!(island_costs(Capabilities::default(), panel, &[(1, 0)])[1] < bare + 1000);
    }
}

#[test]
fn a_fixed_background_is_never_dearer_than_a_plain_diff() {
    let steps = [(1, 0), (1, 0), (0, 1), (3, 1), (-1, 0), (0, -1), (8, 0)];
    let cost = |can| costs(Map::open(BRICKS).unwrap(), Camera::new(30, 2), can, Rect::ZERO, &steps);
    for can in [Capabilities::default(), XTERM] {
        assert!(cost(can).iter().zip(cost(Capabilities::PLAIN)).all(|(ours, plain)| *ours <= plain));
    }
}

#[test]
fn copying_never_costs_more_than_not_copying() {
    const SIDE: usize = 4;
    let square: Vec<_> = [(1, 0), (0, 1), (-1, 0), (0, -1)].into_iter().flat_map(|step| [step; SIDE]).collect();
    let island = [(0, 0), (130, 200), (420, 320), (555, 111), (700, 400)].map(|start| (Map::island(), start));
    let bricks =
        [(0, 0), (99, 1), (217, 9), (333, 5), (450, 12), (601, 3)].map(|start| (Map::open(BRICKS).unwrap(), start));
    for (map, (x, y)) in island.into_iter().chain(bricks) {
        // The first frame, the steps across, and the steps up and down.
        let totals = |copy: bool| {
            let costs = costs(map.clone(), Camera::new(x, y), Capabilities { copy, ..XTERM }, Rect::ZERO, &square);
            let side = |index: usize| costs[1 + index * SIDE..][..SIDE].iter().sum::<usize>();
            [costs[0], side(0) + side(2), side(1) + side(3)]
        };
        let with = totals(true);
        let without = totals(false);
        assert!(
            with.iter().zip(&without).all(|(with, without)| with <= without),
            "at {x},{y}: {with:?} against {without:?}"
        );
    }
}

#[test]
fn deleting_columns_saves_an_edit_on_every_row() {
    let steps = [(1, 0), (-1, 0)];
    let with = Kind::Libvterm.capabilities();
    let [with, without] =
        [with, Capabilities { columns: false, ..with }].map(|can| island_costs(can, Rect::ZERO, &steps));
    assert!((1..=2).all(|step| with[step] + 150 < without[step]), "{with:?} against {without:?}");
}

#[test]
fn with_margins_a_panel_is_not_sent_again_for_a_step_up_or_down() {
    let (can, steps) = (Kind::WezTerm.capabilities(), [(0, 1), (0, -1), (1, 1), (0, 4)]);
    let bare = island_costs(can, Rect::ZERO, &steps);
    for panel in [Rect::new(150, 0, 50, 16), Rect::new(70, 10, 60, 20), Rect::new(1, 30, 40, 20)] {
        let costs = island_costs(can, panel, &steps);
        assert!((1..=4).all(|step| costs[step] < 2 * bare[step] + 200), "{panel}: {costs:?} against {bare:?}");
    }
}
