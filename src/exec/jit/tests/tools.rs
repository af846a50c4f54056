//! Other people's assemblers and compilers, as judges.

use std::io::{Seek, Write};
use std::process::Command;

use super::tape_of;
use crate::exec::jit::Isa;
use crate::ir::Program;

/// What a program makes of `text`. Any complaint fails the test.
pub fn piped(command: &mut Command, text: &str) -> String {
    let mut input = tempfile::tempfile().unwrap();
    input.write_all(text.as_bytes()).unwrap();
    input.rewind().unwrap();
    let output = command.stdin(input).output().unwrap_or_else(|cause| panic!("{command:?}: {cause}"));
    let said = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success() && said.is_empty(), "{said:.300}");
    String::from_utf8(output.stdout).unwrap()
}

/// An instruction a line. Bytes that are no instruction fail the test.
pub fn disassemble(isa: Isa, code: &[u8]) -> Vec<String> {
    let options: &[&str] =
        if isa == Isa::Neon { &["--triple=aarch64"] } else { &["--triple=x86_64", "--output-asm-variant=1"] };
    let bytes = String::from_iter(code.iter().map(|byte| format!("{byte} ")));
    let text = piped(Command::new("llvm-mc").arg("--disassemble").args(options), &bytes);
    let comment = if isa == Isa::Neon { "//" } else { "#" };
    let lines =
        text.lines().map(|line| line.split(comment).next().unwrap().split_whitespace().collect::<Vec<_>>().join(" "));
    lines.filter(|line| !line.is_empty() && !line.starts_with('.')).collect()
}

pub fn listing(isa: Isa, program: &Program) -> Vec<String> {
    disassemble(isa, &isa.translate(&tape_of(program)).unwrap().0.bytes)
}
