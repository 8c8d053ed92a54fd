//! Refuses any output whose effect differs among real terminals, even where our emulators happen to agree.

use std::ops::Range;

use ratatui::buffer::CellWidth;
use tilescroll::Capabilities;

/// Where the cursor is, from 0, and the size of the screen, before some output takes effect.
#[derive(Clone, Copy)]
pub struct Place {
    pub column: usize,
    pub row: usize,
    pub columns: usize,
    pub rows: usize,
}

#[derive(Default)]
pub struct Portability {
    /// The shortcuts that this terminal is known to get right.
    capabilities: Capabilities,
    /// `None` is the whole screen.
    region: Option<Range<usize>>,
    /// The left and right margins, while their mode is on. They are empty until they are set.
    pub margins: Option<Range<usize>>,
    is_autowrap_off: bool,
    /// The last column has been written, and the cursor has not been given a column since.
    has_hit_edge: bool,
    /// The character that was printed, if nothing has come since.
    last_glyph: Option<char>,
    /// Without one, all terminals leave plain blanks where they erase or shift.
    pub has_background: bool,
}

impl Portability {
    pub fn new(capabilities: Capabilities) -> Self {
        Self { capabilities, ..Self::default() }
    }

    pub fn region(&self, place: Place) -> Range<usize> {
        self.region.clone().unwrap_or(0..place.rows)
    }

    pub fn is_clean(&self) -> bool {
        self.region.is_none() && self.margins.is_none() && !self.is_autowrap_off && !self.has_background
    }

    pub fn check_text(&mut self, text: &str, place: Place) {
        assert!(self.margins.is_none(), "text would wrap at a margin");
        let has_column = !self.has_hit_edge || !self.is_autowrap_off || self.capabilities.last_column;
        assert!(has_column, "Zellij drops a character that follows one in the last column");
        self.advance(text.cell_width().into(), place);
        self.last_glyph = text.chars().next_back();
    }

    /// Call it after the text that it speaks of.
    pub fn check_placeholder(&mut self, ends_with_one: bool, is_in_last_column_of_tmux: bool) {
        assert!(!(is_in_last_column_of_tmux && self.is_autowrap_off), "tmux would join the marks to the wrong cell");
        // A repeat would take only its last mark.
        self.last_glyph.take_if(|_| ends_with_one);
    }

    fn advance(&mut self, columns: usize, place: Place) {
        // The probe's test may run over a narrow screen, before any frame has turned autowrap off.
        if self.is_autowrap_off {
            assert!(place.column + columns <= place.columns, "text runs past the right edge");
        }
        self.has_hit_edge = place.column + columns >= place.columns;
    }

    fn follow_colors(&mut self, numbers: &[usize]) {
        self.has_background &= !numbers.is_empty();
        let mut rest = numbers;
        while let [code, tail @ ..] = rest {
            match code {
                0 | 49 => self.has_background = false,
                40..=48 | 100..=107 => self.has_background = true,
                _ => {}
            }
            rest = match (code, tail) {
                (38 | 48 | 58, [5, _, tail @ ..] | [2, _, _, _, tail @ ..]) => tail,
                _ => tail,
            };
        }
    }

    /// `control` is a control character, or an escape sequence without its `ESC`.
    pub fn check_control(&mut self, control: &str, place: Place) {
        let last_glyph = self.last_glyph.take();
        let can = self.capabilities;
        let region = self.region(place);
        let numbers: Vec<usize> =
            control.get(1..control.len() - 1).unwrap_or("").split([';', '\'']).flat_map(str::parse).collect();
        let count = numbers.first().copied().unwrap_or(1);
        let is_in_region = region.contains(&place.row);
        let check = |holds: bool, fault: &str| assert!(holds, "{control:?} at {},{}: {fault}", place.column, place.row);
        let check_column =
            |this: &Self| check(!this.has_hit_edge, "after the last column, terminals disagree on the column");
        if let Some(margins) = &self.margins {
            let is_feed = matches!(control, "\n" | "M") && margins.contains(&place.column);
            check(is_feed || control.ends_with(['H', 'r', 's', 'l']), "terminals disagree on it between margins");
        }
        match control {
            "[?69h" | "[?69l" => {
                check(can.margins, "most terminals have no margins");
                self.margins = control.ends_with('h').then_some(0..0);
            }
            // The tests send this mark themselves.
            "\0" => {}
            "\r" => self.has_hit_edge = false,
            "\x08" => check_column(self),
            "\n" if region.start == 0 && place.row + 1 == region.end => {
                check(can.line_feed, "xterm.js may take it for a scroll into history");
            }
            "\n" | "M" => check(is_in_region, "outside the scroll region"),
            "[?7l" | "[?7h" => self.is_autowrap_off = control.ends_with('l'),
            "[c" | "[14t" | "[16t" | "[>c" | "[>0q" | "[?u" | "[6n" | "[>31u" | "[<u" | "[J" => {}
            "[2J" => check(!self.has_background, "VS Code leaves the screen without colour"),
            _ if control.starts_with("]4;")
                || control.starts_with("]8;")
                || control.starts_with("[?")
                || control.ends_with("$v") => {}
            _ => match control.as_bytes()[control.len() - 1] {
                b'm' => self.follow_colors(&numbers),
                b'd' => {}
                b'M' => check(is_in_region && place.column == 0, "terminals disagree on the column after it"),
                b'H' | b'G' => self.has_hit_edge = false,
                b'A' => check(is_in_region && place.row >= region.start + count, "a margin may stop it"),
                b'B' => check(is_in_region && place.row + count < region.end, "a margin may stop it"),
                b'C' | b'D' | b'K' | b'X' => check_column(self),
                end @ (b'P' | b'@' | b'~' | b'}') => {
                    check(can.columns || matches!(end, b'P' | b'@'), "most terminals ignore it");
                    check_column(self);
                    check(is_in_region, "libvterm ignores it outside the scroll region");
                    check(place.column + count <= place.columns, "Alacritty wipes more if the count is too high");
                    check(place.column + 1 < place.columns, "iTerm2 deletes nothing in the last column");
                }
                b'b' => {
                    check(last_glyph.is_some(), "xterm and VTE repeat only a glyph that comes right before");
                    check(can.repeat_astral || last_glyph <= Some('\u{ffff}'), "Windows Terminal repeats half of it");
                    // The probe's test may run over a narrow screen, and its result is then not used.
                    let is_probe = !self.is_autowrap_off && place.column == 1 && count == 4;
                    check(can.repeat_to_edge || is_probe || place.column + count < place.columns, "WezTerm wraps");
                    self.advance(count, place);
                }
                b's' => {
                    check(self.margins.is_some(), "it saves the cursor");
                    check(numbers[0] < numbers[1] && numbers[1] <= place.columns, "these are no margins");
                    self.margins = Some(numbers[0] - 1..numbers[1]);
                }
                b'r' => {
                    self.region = match numbers[..] {
                        [] => None,
                        [top, bottom] if top < bottom && bottom <= place.rows => Some(top - 1..bottom),
                        _ => panic!("{control:?} is not a region everywhere"),
                    };
                    self.has_hit_edge = false;
                }
                _ => check(false, "not known to be safe"),
            },
        }
    }
}
