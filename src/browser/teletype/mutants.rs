//! A damaged notebook gives an error or cells, and cutting a sound one into cells leaves each sound.

use fastrand::Rng;
use rquickjs::{CatchResultExt, Context, Module, Runtime};

use super::Options;
use super::notebook::{Cell, Listing, Notebook};
use super::syntax::{Statement, statements};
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
     if (count) echo(() => ({ echo }))\n",
];
const WORDS: &str = "echo recho size now draw const let var function async await yield class import export default as \
    from for of in return => ... ?. ${ #! static get new";

/// By the engine, since tree-sitter takes more than is JavaScript.
fn syntax_error(engine: &Runtime, code: &str) -> Option<String> {
    Context::full(engine).unwrap().with(|ctx| {
        let _imported = ["npm:d3", "a.js"].map(|name| Module::declare(ctx.clone(), name, "").unwrap());
        Module::declare(ctx.clone(), "notebook.js", code).catch(&ctx).err().map(|error| error.to_string())
    })
}

fn is_cut_into_cells(engine: &Runtime, rng: &mut Rng) -> bool {
    let text = &damaged(rng.choice(NOTEBOOKS).unwrap(), &Vec::from_iter(WORDS.split_whitespace()), rng);
    // As it is opened.
    let text = &text.replace('\r', "\n");
    let set = rng.bool().then(|| ("size".to_owned(), "-3".parse::<Track>().unwrap()));
    let options = Options { echo: rng.bool().then(|| rng.u32(..4)), set: set.into_iter().collect() };
    let parts = statements(text);
    let Ok(notebook) = Notebook::new(&Listing { name: "a.js", text }, &parts, &options) else { return false };
    // Recho refuses an `export` too, and a malformed statement is the engine's to describe.
    let is_beyond = |part: &Statement| part.is_export || part.is_malformed;
    // QuickJS lets `import {new}` and `const {for = 1}` bind a keyword, which JavaScript does not.
    let bindings = String::from_iter(parts.iter().flat_map(|part| &part.declares).map(|name| format!("var {name};")));
    if !parts.iter().any(is_beyond) && [text, &bindings].iter().all(|code| syntax_error(engine, code).is_none()) {
        for code in notebook.cells.iter().map(Cell::placed) {
            assert_eq!(syntax_error(engine, &code), None, "{text}\nhas the cell\n{code}");
        }
    }
    true
}

#[test]
fn damaged_notebooks_give_an_error_or_sound_cells() {
    let engine = Runtime::new().unwrap();
    try_seeds(0..300, |rng| is_cut_into_cells(&engine, rng));
}

#[test]
#[ignore = "a fuzzer: runs for minutes"]
fn fuzzed_notebooks_give_an_error_or_sound_cells() {
    let engine = Runtime::new().unwrap();
    try_seeds(300..400_000, |rng| is_cut_into_cells(&engine, rng));
}
