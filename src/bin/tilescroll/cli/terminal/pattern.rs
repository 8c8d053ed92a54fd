//! A picture that makes the presenter use each of its shortcuts, and in which a wrong cell stands out.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::Color;
use ratatui::widgets::{Clear, Widget};
use tilescroll::geometry::{MapCell, Vector};
use tilescroll::link::Link;
use tilescroll::{Colors, Glyphs};

/// The colours that the terminal gets, and the glyphs for two kinds of stripe.
#[derive(Clone, Copy)]
pub(super) struct Style {
    colors: Colors,
    stripes: [char; 2],
}

impl Style {
    pub fn of(link: &Link) -> Self {
        let stripes = match link.glyphs() {
            Glyphs::Ascii => ['=', '~'],
            Glyphs::Sextant => ['▀', '\u{1fb0b}'],
            _ => ['▀', '▄'],
        };
        Self { colors: link.colors(), stripes }
    }

    /// One of four colours.
    fn color(self, number: i64) -> Color {
        let number = number.rem_euclid(4) as usize;
        match self.colors {
            Colors::True => Color::from_u32([0x1f_4e79, 0xf2_c14e, 0x3f_8f5f, 0xb8_4a4a][number]),
            Colors::Ansi256 => Color::Indexed([24, 221, 65, 131][number]),
            Colors::Ansi16 => [Color::Blue, Color::Yellow, Color::Green, Color::Red][number],
            Colors::None => Color::Reset,
        }
    }
}

/// The test pattern. It draws the same picture in both halves of its area, so one half can be compared with the other.
pub(super) struct Pattern {
    pub offset: Vector<MapCell>,
    pub has_panel: bool,
    pub style: Style,
}

impl Pattern {
    /// The left half, with the odd column if there is one.
    pub fn plain_half(area: Rect) -> Rect {
        Rect { width: area.width.div_ceil(2), ..area }
    }
}

impl Widget for &Pattern {
    fn render(self, area: Rect, buffer: &mut Buffer) {
        let period = i64::from(area.width / 2).max(1);
        for position in area.positions() {
            let x = (i64::from(position.x) + self.offset.x).rem_euclid(period);
            let y = i64::from(position.y) + self.offset.y;
            let color = |number| self.style.color(number);
            let (symbol, fg, bg) = match y.rem_euclid(7) {
                // Stripes make the presenter repeat a character (REP) up to the last column, and flat rows make it
                // erase.
                row @ (0 | 4) => {
                    (self.style.stripes[usize::from(row > 0)], color(2 + y.div_euclid(7).rem_euclid(2)), color(1))
                }
                1 | 5 => (if x == 0 { '|' } else { ' ' }, color(1), color(0)),
                // No two rows of letters are alike, so each step must shift them or paint them all.
                _ => (
                    char::from(b'a' + (x + 5 * y).rem_euclid(26) as u8),
                    color(1),
                    color(2 + (x + y).div_euclid(4).rem_euclid(2)),
                ),
            };
            buffer[position].set_char(symbol).set_fg(fg).set_bg(bg);
        }
        if self.has_panel {
            for right in [area.right().saturating_sub(area.width / 2), area.right()] {
                let panel = Rect::new(right.saturating_sub(12), area.y + 2, 11, 10).intersection(area);
                Clear.render(panel, buffer);
                // The panel's rows differ, so that it cannot be scrolled along unnoticed.
                for (row, word) in panel.rows().zip(["  this", " panel", "  stays", "in place"].iter().cycle()) {
                    word.render(row, buffer);
                }
            }
        }
    }
}
