//! The words that all lanes share: uniforms, constants, and whatever follows from them alone, worked out once a draw.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::Memories;
use crate::ir::{Primitive, Program};

/// Stands in for a buffer that is missing, or shorter than a texel.
static NOTHING: [u32; 4] = [0; 4];
/// Gathers take signed 32-bit indices.
const MOST_WORDS: usize = i32::MAX as usize;

/// The uniforms come first among the words, in their own order.
pub(super) struct Setup {
    initial: Vec<u32>,
    uniform_words: usize,
    constants: FxHashMap<u32, u32>,
    memories: Vec<(Origin, Place)>,
    steps: Vec<(u32, Step)>,
}

#[derive(PartialEq)]
pub(super) enum Origin {
    Table(Arc<[u32]>),
    /// Read in records of this many words: 1, or 4 for texels.
    Buffer {
        slot: u32,
        record: u32,
    },
}

/// The words that describe one table or buffer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Place {
    /// Its position among the [`Memories`].
    pub number: u32,
    first_word: u32,
}

impl Place {
    pub fn last_record(self) -> u32 {
        self.first_word
    }

    /// The first of two words, low then high.
    pub fn address(self) -> u32 {
        self.first_word + 1
    }
}

pub(super) enum Step {
    Compute(Primitive, [u32; 3]),
    /// From a table or buffer, or with none from the words themselves, at `first` plus the word `index`.
    Read {
        place: Option<Place>,
        first: u32,
        index: u32,
    },
}

impl Setup {
    pub fn new(program: &Program) -> Self {
        let uniform_words = program.uniform_words() as usize;
        let initial = vec![0; uniform_words];
        Self { initial, uniform_words, constants: FxHashMap::default(), memories: Vec::new(), steps: Vec::new() }
    }

    pub fn word_count(&self) -> u32 {
        self.initial.len() as u32
    }

    pub fn constant(&mut self, word: u32) -> u32 {
        *self.constants.entry(word).or_insert_with(|| {
            self.initial.push(word);
            self.initial.len() as u32 - 1
        })
    }

    /// The word that will hold the step's result.
    pub fn derive(&mut self, step: Step) -> u32 {
        let word = self.word_count();
        self.initial.push(0);
        self.steps.push((word, step));
        word
    }

    pub fn place(&mut self, origin: Origin) -> Place {
        if let Some((_, place)) = self.memories.iter().find(|(known, _)| *known == origin) {
            return *place;
        }
        let place = Place { number: self.memories.len() as u32, first_word: self.word_count() };
        self.initial.extend([0; 3]);
        self.memories.push((origin, place));
        place
    }

    /// Fills the first [`word_count`](Self::word_count) of `words`.
    pub fn run<'a>(&'a self, uniforms: &[u32], buffers: &[&'a [u32]], words: &mut [u32]) -> Memories<'a> {
        let words = &mut words[..self.initial.len()];
        words.copy_from_slice(&self.initial);
        let given = uniforms.len().min(self.uniform_words);
        words[..given].copy_from_slice(&uniforms[..given]);
        let describe = |(origin, place): &'a (Origin, Place)| {
            let (memory, record): (&[u32], _) = match *origin {
                Origin::Table(ref table) => (table, 1),
                Origin::Buffer { slot, record } => {
                    let whole = buffers.get(slot as usize).filter(|words| words.len() >= record as usize);
                    (whole.map_or(&NOTHING, |words| words), record)
                }
            };
            let address = memory.as_ptr().expose_provenance() as u64;
            words[place.last_record() as usize] = memory.len().min(MOST_WORDS) as u32 / record - 1;
            words[place.address() as usize..][..2].copy_from_slice(&[address as u32, (address >> 32) as u32]);
            memory
        };
        let memories: Memories<'a> = self.memories.iter().map(describe).collect();
        for (word, step) in &self.steps {
            words[*word as usize] = match step {
                Step::Compute(primitive, operands) => primitive.apply(operands.map(|operand| words[operand as usize])),
                &Step::Read { place, first, index } => {
                    let memory = place.map_or(&words[..], |place| memories[place.number as usize]);
                    memory[(first + words[index as usize]) as usize]
                }
            };
        }
        memories
    }
}
