//! Notebooks whose JavaScript the parser of cells would take for something else.

use super::*;
use crate::common::assert_contains;

fn notebook(code: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("m.js", "const a = 1, b = 2; export { a as new, b as if, b as 'b}' }; export default 3;");
    sandbox.write("a.js", code);
    sandbox
}

#[test]
fn a_keyword_may_be_imported_or_end_a_line() {
    for (code, printed) in [
        ("import {new as x} from './m.js';\necho(x);", "1\n"),
        ("import d, { // }\n 'b}' as x, if /* */ as y,\n default as z } from './m.js'\necho(d, x, y, z)", "3 2 2 3\n"),
        ("const a = await\n  Promise.resolve(4)\necho(a + 1)", "5\n"),
        ("const a = await // await\n  await /* \n */\n  b\nconst b = 6\necho(a)", "6\n"),
        ("let\n  a = 7,\n  b = 8\necho(a, b)", "7 8\n"),
        ("const o = {await: 9}, a = o.await\n// let\necho(a + `await\n!`)", "9await\n!\n"),
    ] {
        assert_eq!(notebook(code).ok("render a.js --format txt -o -").text(), printed, "{code}");
    }
}

#[test]
fn an_error_keeps_its_line_after_a_keyword_that_ends_one() {
    assert_contains(&notebook("const a = await\n\n  1\necho(a.b.c)").fails(1, "render a.js"), "a.js:4:");
}
