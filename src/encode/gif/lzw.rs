//! The stream of LZW codes: their numbering and their widths. Which phrases they stand for is the caller's choice.

use super::Color;

pub type Code = u16;

pub const CODE_BITS: u32 = 12;
pub const CODES: usize = 1 << CODE_BITS;

/// A colour table for these colours and, if possible, so many more. They start after [`KEEP`](super::KEEP).
pub fn table(colors: &[Color], room: usize) -> Vec<Color> {
    let mut table = [&[0], colors].concat();
    table.resize((table.len() + room).next_power_of_two().clamp(4, 256), 0);
    table
}

pub struct CodeWriter {
    bytes: Vec<u8>,
    pending: u64,
    pending_bits: u32,
    /// Also the number of symbols.
    clear: Code,
    next: Code,
    width: u32,
}

impl CodeWriter {
    /// For a table of this length.
    pub fn new(symbols: usize) -> Self {
        let (bits, clear) = (symbols.ilog2(), symbols as Code);
        let mut writer = Self { bytes: vec![bits as u8], pending: 0, pending_bits: 0, clear, next: 0, width: bits + 1 };
        writer.restart();
        writer
    }

    /// Writes a phrase. Returns the code of that phrase with the following symbol added, or nothing if the dictionary
    /// was full and is now empty.
    #[inline]
    pub fn end_phrase(&mut self, code: Code) -> Option<Code> {
        self.put(code);
        if usize::from(self.next) == CODES {
            self.restart();
            return None;
        }
        self.width += u32::from(self.next >> self.width);
        self.next += 1;
        Some(self.next - 1)
    }

    pub fn finish(mut self, last: Code) -> Vec<u8> {
        self.end_phrase(last);
        self.put(self.clear + 1);
        self.bytes.extend(&self.pending.to_le_bytes()[..self.pending_bits.div_ceil(8) as usize]);
        self.bytes
    }

    fn restart(&mut self) {
        self.put(self.clear);
        self.next = self.clear + 2;
        self.width = self.clear.ilog2() + 1;
    }

    #[inline]
    fn put(&mut self, code: Code) {
        self.pending |= u64::from(code) << self.pending_bits;
        self.pending_bits += self.width;
        if self.pending_bits >= 48 {
            self.bytes.extend_from_slice(&self.pending.to_le_bytes()[..6]);
            self.pending >>= 48;
            self.pending_bits -= 48;
        }
    }
}

/// The phrases that are nothing but [`KEEP`](super::KEEP), by length: a still stretch takes one step, not one a pixel.
pub struct KeepRuns {
    codes: Vec<Code>,
    /// For each code, its length if it is such a phrase, or zero.
    lengths: Box<[u16; CODES]>,
}

impl KeepRuns {
    pub fn new() -> Self {
        let mut lengths = Box::new([0; CODES]);
        lengths[usize::from(super::KEEP)] = 1;
        Self { codes: vec![super::KEEP.into()], lengths }
    }

    pub fn clear(&mut self) {
        self.codes.drain(1..).for_each(|code| self.lengths[usize::from(code)] = 0);
    }

    /// Notes that `code` is `phrase` with one more kept pixel.
    #[inline]
    pub fn extend(&mut self, phrase: Code, code: Code) {
        if self.codes.last() == Some(&phrase) {
            self.codes.push(code);
            self.lengths[usize::from(code)] = self.codes.len() as u16;
        }
    }

    /// How many kept pixels can be added to `phrase` in one step.
    #[inline]
    pub fn room(&self, phrase: Code) -> usize {
        match usize::from(self.lengths[usize::from(phrase) % CODES]) {
            0 => 0,
            length => self.codes.len() - length,
        }
    }

    /// `phrase` with `count` more kept pixels, for which there is room.
    #[inline]
    pub fn advance(&self, phrase: Code, count: usize) -> Code {
        self.codes[usize::from(self.lengths[usize::from(phrase) % CODES]) + count - 1]
    }
}

/// How many leading elements are the same.
#[inline]
pub fn common_prefix<P: bytemuck::Pod>(a: &[P], b: &[P]) -> usize {
    let (a, b): (&[u8], &[u8]) = (bytemuck::cast_slice(a), bytemuck::cast_slice(b));
    let mut at = 0;
    for (a, b) in a.as_chunks::<16>().0.iter().zip(b.as_chunks::<16>().0) {
        let difference = u128::from_le_bytes(*a) ^ u128::from_le_bytes(*b);
        if difference != 0 {
            return (at + difference.trailing_zeros() as usize / 8) / size_of::<P>();
        }
        at += 16;
    }
    (at + a[at..].iter().zip(&b[at..]).take_while(|(a, b)| a == b).count()) / size_of::<P>()
}
