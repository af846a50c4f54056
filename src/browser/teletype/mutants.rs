//! A damaged notebook gives an error or cells, and cutting a sound one into cells leaves each sound.

use fastrand::Rng;

use super::Options;
use super::notebook::{Cell, Listing, Notebook};
use super::syntax::statements;
use crate::frame::Track;
use crate::testing::{damaged, try_seeds};

const NOTEBOOKS: [&str; 3] = [
    "echo(draw(now)); // é\nconst now = recho.now(), size = recho.number(2, {min: 1});\n\
     function draw(t) { let s = ''; for (var i = 0; i < size; i++) s += `${t}色`; return s; }\n",
    "import d3, {range as upTo, sum} from 'npm:d3';\nimport * as all from \"./a.js\";\n\
     const say = x => echo(x), [a, {b = 1, ...c}] = await f(upTo(3));\nclass A extends B { m() { echo(this) } }\n\
     {\n  const timer = setInterval(() => say(new A(a, b)), 100);\n  invalidation.then(() => clearInterval(timer));\n}\n",
    "const size = recho.toggle(true)\nconst [count, set] = recho.state(0)\nrecho.button('Go', () => set(1))\n\
     const ticks = (function* () { yield 1 })()\ntry { echo(count, ticks, size) } catch (e) { echo(e) }\n\
     export { size as other }\nif (count) echo(() => ({ echo }))\n",
];
const WORDS: &str = "echo recho size now draw const let var function async await yield class import export default as \
    from for of in return => ... ?. ${ #! static get new";

fn is_cut_into_cells(rng: &mut Rng) -> bool {
    let text = &damaged(rng.choice(NOTEBOOKS).unwrap(), &Vec::from_iter(WORDS.split_whitespace()), rng);
    let set = rng.bool().then(|| ("size".to_owned(), "-3".parse::<Track>().unwrap()));
    let options = Options { echo: rng.bool().then(|| rng.u32(..4)), set: set.into_iter().collect() };
    let parts = statements(text);
    let Ok(notebook) = Notebook::new(&Listing { name: "a.js", text }, &parts, &options) else { return false };
    if parts.iter().all(|part| !part.is_malformed && !part.is_export) {
        for code in notebook.cells.iter().map(Cell::placed) {
            assert!(statements(&code).iter().all(|part| !part.is_malformed), "{text}\nhas the cell\n{code}");
        }
    }
    true
}

#[test]
fn damaged_notebooks_give_an_error_or_sound_cells() {
    try_seeds(0..300, is_cut_into_cells);
}

#[test]
#[ignore = "a fuzzer: runs for minutes"]
fn fuzzed_notebooks_give_an_error_or_sound_cells() {
    try_seeds(300..300_000, is_cut_into_cells);
}
