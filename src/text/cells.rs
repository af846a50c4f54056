//! Which character shows each cell's colours.

use glam::{Vec3, Vec4};

use super::ink::Inks;
use super::{Mode, Style, Theme};
use crate::frame::{Rgb8, Size};

const EMOJI: [(char, Rgb8); 8] = [
    ('🟥', [196, 58, 38]),
    ('🟧', [240, 144, 54]),
    ('🟨', [234, 188, 64]),
    ('🟩', [81, 177, 52]),
    ('🟦', [40, 92, 233]),
    ('🟪', [173, 66, 246]),
    ('⬛', [3, 3, 3]),
    ('⬜', [217, 217, 217]),
];

/// Unicode's bit for each Braille dot, in reading order.
const BRAILLE_BITS: [u32; 8] = [0x01, 0x08, 0x02, 0x10, 0x04, 0x20, 0x40, 0x80];
const BRAILLE_BLANK: u32 = 0x2800;

/// Bayer's ordered dither, which stays still where the picture does.
const THRESHOLDS: [[u8; 4]; 4] = [[0, 8, 2, 10], [12, 4, 14, 6], [3, 11, 1, 9], [15, 7, 13, 5]];

/// Positions in an [`Alphabet`]. The default is a space.
#[derive(Clone, Copy, Default)]
pub struct Cell {
    /// In blocks and Braille, bit n is the nth dot in reading order.
    pub glyph: u16,
    pub ink: u8,
}

pub struct Alphabet {
    pub symbols: Vec<char>,
    pub inks: Vec<Rgb8>,
    tints: Option<Inks>,
}

impl Alphabet {
    pub fn new(style: &Style) -> Self {
        let tints = Inks::new(style.theme);
        let mut inks = tints.colors[..if style.color { tints.colors.len() } else { 1 }].to_vec();
        let mut symbols = vec![' '];
        match style.mode {
            Mode::Pixel | Mode::Ascii if style.theme == Theme::Paper => symbols.extend(style.ramp.characters()),
            Mode::Pixel | Mode::Ascii => symbols.extend(style.ramp.characters().iter().rev()),
            Mode::Blocks => symbols.extend(['▀', '▄', '█']),
            Mode::Braille => symbols.extend((1..256).filter_map(|dots| {
                let raised = BRAILLE_BITS.iter().enumerate().filter(|(dot, _)| dots >> dot & 1 == 1);
                char::from_u32(raised.fold(BRAILLE_BLANK, |code, (_, bit)| code | bit))
            })),
            Mode::Emoji => {
                symbols.extend(EMOJI.map(|(symbol, _)| symbol));
                inks = EMOJI.map(|(_, color)| color).to_vec();
            }
        }
        Self { symbols, inks, tints: style.color.then_some(tints) }
    }

    pub fn symbol(&self, cell: Cell) -> char {
        self.symbols[usize::from(cell.glyph)]
    }

    pub fn cells(&self, style: &Style, grid: Size, colors: &[Vec4]) -> Vec<Cell> {
        let shown = colors.iter().map(|&sample| style.theme.show(sample));
        match style.mode {
            Mode::Pixel | Mode::Ascii => {
                shown.map(|color| color.map_or_else(Cell::default, |c| self.ramped(c))).collect()
            }
            Mode::Emoji => {
                let bare = nearest_emoji(if style.theme == Theme::Paper { Vec3::ONE } else { Vec3::ZERO });
                // Or a shape's soft edge would get a ring of squares in the page's own colour.
                let is_seen = |cell: &Cell, sample: &Vec4| cell.glyph != bare.glyph || sample.max_element() >= 0.5;
                let cell =
                    |(color, sample): (Option<Vec3>, _)| color.map(nearest_emoji).filter(|it| is_seen(it, sample));
                shown.zip(colors).map(|pair| cell(pair).unwrap_or_default()).collect()
            }
            Mode::Blocks | Mode::Braille => {
                let places = (0..grid.height).flat_map(|row| (0..grid.width).map(move |column| (column, row)));
                places.map(|(column, row)| self.dotted(style, grid, colors, column, row)).collect()
            }
        }
    }

    fn ramped(&self, color: Vec3) -> Cell {
        let steps = self.symbols.len() - 1;
        let step = ((grey(color) * steps as f32) as usize).min(steps - 1);
        Cell { glyph: 1 + step as u16, ink: self.ink(color) }
    }

    fn dotted(&self, style: &Style, grid: Size, colors: &[Vec4], column: u32, row: u32) -> Cell {
        let dots = style.mode.dots();
        let (mut glyph, mut sum) = (0u16, Vec3::ZERO);
        for dot in 0..dots.width * dots.height {
            let (x, y) = (column * dots.width + dot % dots.width, row * dots.height + dot / dots.width);
            let Some(color) = style.theme.show(colors[(y * grid.width * dots.width + x) as usize]) else { continue };
            let inked = if style.theme == Theme::Paper { 1.0 - grey(color) } else { grey(color) };
            if inked * 16.0 > f32::from(THRESHOLDS[y as usize % 4][x as usize % 4]) + 0.5 {
                glyph |= 1 << dot;
                sum += color.min(Vec3::ONE);
            }
        }
        Cell { glyph, ink: self.ink(sum / glyph.count_ones().max(1) as f32) }
    }

    fn ink(&self, color: Vec3) -> u8 {
        self.tints.as_ref().map_or(0, |tints| tints.nearest(color))
    }
}

fn grey(color: Vec3) -> f32 {
    color.element_sum() / 3.0
}

fn nearest_emoji(color: Vec3) -> Cell {
    let distance =
        |ink: usize| (Vec3::from_array(EMOJI[ink].1.map(f32::from)) / 255.0).distance_squared(color.min(Vec3::ONE));
    let nearest = (0..EMOJI.len()).min_by(|&a, &b| distance(a).total_cmp(&distance(b))).unwrap_or_default();
    Cell { glyph: 1 + nearest as u16, ink: nearest as u8 }
}
