//! Both encoders against LLVM's disassembler, on any machine.

use super::tools::{disassemble, listing};
use super::{PRIMITIVES, applied, program_of};
use crate::exec::jit::Isa;
use crate::exec::jit::neon::encode::{self as a64, Access, Binary, Condition, Reach, Shift, Unary};
use crate::exec::jit::target::Physical;
use crate::exec::jit::x86::encode::{
    self as x86, Branch, Length, Opcode, Operand, R8, R9, R10, R11, RAX, RDI, RSI, RSP,
};
use crate::exec::tests::{generator::Generator, harness};
use crate::ir::{Axis, Memory, Primitive};

/// Writes each instruction, and gives what they should read as.
macro_rules! written {
    ($($write:expr => $text:literal,)*) => {{
        $($write;)*
        [$($text),*].join("; ")
    }};
}

#[test]
#[ignore = "needs LLVM"]
fn each_neon_opcode_is_the_instruction_of_its_name() {
    let (mut asm, mut expected) = (a64::Assembler::new(Reach::Near), Vec::new());
    let [to, first, second] = [17, 30, 9].map(Physical);
    for &opcode in Binary::ALL {
        asm.binary(opcode, to, first, second);
        let name = format!("{opcode:?}").to_lowercase();
        let is_bitwise = ["and", "bic", "orr", "eor", "bsl", "bit", "bif"].contains(&&*name);
        let (name, lanes) =
            name.strip_suffix("pairs").map_or((&*name, if is_bitwise { "16b" } else { "4s" }), |name| (name, "2d"));
        expected.push(format!("{name} v17.{lanes}, v30.{lanes}, v9.{lanes}"));
    }
    for &opcode in Unary::ALL {
        asm.unary(opcode, to, first);
        let lanes = if opcode == Unary::Mvn { "16b" } else { "4s" };
        expected.push(format!("{opcode:?} v17.{lanes}, v30.{lanes}").to_lowercase());
    }
    for (&opcode, bits) in Shift::ALL.iter().flat_map(|opcode| [(opcode, 1), (opcode, 31)]) {
        asm.shift(opcode, to, first, bits);
        expected.push(format!("{opcode:?} v17.4s, v30.4s, #{bits}").to_lowercase());
    }
    assert_eq!(disassemble(Isa::Neon, &asm.finish().unwrap()), expected);
}

#[test]
#[ignore = "needs LLVM"]
fn arm_operands_are_encoded_near_and_far() {
    let (mut asm, v, [x1, x9]) = (a64::Assembler::new(Reach::Near), Physical(21), [1, 9].map(a64::Gpr));
    let expected = written! {
        asm.fill(v, 32) => "movi v21.4s, #32",
        asm.fill(v, 0x4f00_0000) => "movi v21.4s, #79, lsl #24",
        asm.lane_to_gpr(x9, v, 3) => "mov w9, v21.s[3]",
        asm.low_pair_to_gpr(x9, v) => "fmov x9, d21",
        asm.load_lane(v, 1, x9) => "ld1 { v21.s }[1], [x9]",
        asm.store_lane(x9, v, 2) => "st1 { v21.s }[2], [x9]",
        asm.load_to_all_lanes(v, x9) => "ld1r { v21.4s }, [x9]",
        asm.access(Access::LoadVector(v), x1, 65_520) => "ldr q21, [x1, #65520]",
        asm.access(Access::StoreVector(v), x1, 65_552) => "add x16, x1, #16, lsl #12; str q21, [x16, #16]",
        asm.access(Access::LoadVector(v), x1, 0x0101_0020) => "mov x17, #0; movk x17, #257, lsl #16; add x16, x1, x17; ldr q21, [x16, #32]",
        asm.access(Access::LoadFirstLane(v), x1, 0) => "ldr s21, [x1]",
        asm.access(Access::LoadWord(x9), x1, 16_380) => "ldr w9, [x1, #16380]",
        asm.access(Access::StoreWord(a64::ZERO), x1, 8) => "str wzr, [x1, #8]",
        asm.access(Access::LoadPointer(x9), x1, 24) => "ldr x9, [x1, #24]",
        asm.access(Access::LoadPointer(x9), x1, 4100) => "add x16, x1, #1, lsl #12; add x16, x16, #4; ldr x9, [x16]",
        asm.add(a64::STACK, x9, 0) => "mov sp, x9",
        asm.add_shifted(x9, x1, x9, 6) => "add x9, x1, x9, lsl #6",
        asm.subtract(x9, 4095) => "subs x9, x9, #4095",
        asm.subtract(x9, 4096) => "mov x17, #4096; subs x9, x9, x17",
        asm.push_frame_record() => "stp x29, x30, [sp, #-16]!",
        asm.pop_frame_record() => "ldp x29, x30, [sp], #16",
        asm.push_halves(8) => "stp d8, d9, [sp, #-16]!",
        asm.pop_halves(14) => "ldp d14, d15, [sp], #16",
        asm.ret() => "ret",
    };
    assert_eq!(disassemble(Isa::Neon, &asm.finish().unwrap()).join("; "), expected);
}

#[test]
#[ignore = "needs LLVM"]
fn an_arm_branch_reaches_its_target_or_the_code_is_refused() {
    let branches = |reach, target| {
        let mut asm = a64::Assembler::new(reach);
        let links =
            [asm.jump_if(Condition::Zero(a64::Gpr(9))), asm.jump_if(Condition::Negative), asm.jump(), asm.call()];
        links.into_iter().for_each(|link| asm.link(link, target));
        asm.finish().map(|code| disassemble(Isa::Neon, &code).join("; "))
    };
    assert_eq!(branches(Reach::Near, 0).unwrap(), "cbz x9, #0; b.mi #-4; b #-8; bl #-12");
    assert_eq!(
        branches(Reach::Near, (1 << 20) - 4).unwrap(),
        "cbz x9, #1048572; b.mi #1048568; b #1048564; bl #1048560"
    );
    assert_eq!(branches(Reach::Near, 1 << 20), None);
    assert_eq!(
        branches(Reach::Far, 1 << 20).unwrap(),
        "cbnz x9, #8; b #1048572; b.pl #8; b #1048564; b #1048560; bl #1048556"
    );
    assert_eq!(branches(Reach::Far, (1 << 27) + 4), None);
}

#[test]
#[ignore = "needs LLVM"]
fn x86_operands_are_encoded_with_every_high_bit_and_offset() {
    let (mut asm, at) = (x86::Assembler::default(), |offset| Operand::Memory(RDI.at(offset)));
    let (add, fused, gather) = (Opcode::plain(0x58), Opcode::p66(2, 0xb8), Opcode::p66(2, 0x92).covering(4));
    let gathered = |vector| Operand::Memory(R9.at(8).gathered(vector));
    let expected = written! {
        asm.vex(add, Length::Ymm, 9, 14, Operand::Register(3)) => "vaddps ymm9, ymm14, ymm3",
        asm.vex(fused, Length::Ymm, 1, 2, Operand::Register(15)) => "vfmadd231ps ymm1, ymm2, ymm15",
        asm.vex(add, Length::Ymm, 1, 2, at(127)) => "vaddps ymm1, ymm2, ymmword ptr [rdi + 127]",
        asm.vex(add, Length::Xmm, 1, 2, at(128)) => "vaddps xmm1, xmm2, xmmword ptr [rdi + 128]",
        asm.vex(gather, Length::Ymm, 1, 2, gathered(13)) => "vgatherdps ymm1, ymmword ptr [r9 + 4*ymm13 + 8], ymm2",
        asm.evex(add, Length::Zmm, 25, 18, Operand::Register(31), 0) => "vaddps zmm25, zmm18, zmm31",
        asm.evex(add, Length::Zmm, 16, 8, Operand::Register(16), 5) => "vaddps zmm16 {k5}, zmm8, zmm16",
        asm.evex(add, Length::Zmm, 1, 2, at(8128), 0) => "vaddps zmm1, zmm2, zmmword ptr [rdi + 8128]",
        asm.evex(add, Length::Zmm, 1, 2, at(8192), 0) => "vaddps zmm1, zmm2, zmmword ptr [rdi + 8192]",
        asm.evex(add, Length::Zmm, 1, 2, at(4), 0) => "vaddps zmm1, zmm2, zmmword ptr [rdi + 4]",
        asm.evex(add, Length::Zmm, 1, 2, Operand::Broadcast(RSI.at(508)), 0) => "vaddps zmm1, zmm2, dword ptr [rsi + 508]{1to16}",
        asm.evex(add, Length::Zmm, 1, 2, Operand::Broadcast(RSI.at(512)), 0) => "vaddps zmm1, zmm2, dword ptr [rsi + 512]{1to16}",
        asm.evex(gather, Length::Zmm, 1, 0, gathered(29), 2) => "vgatherdps zmm1 {k2}, zmmword ptr [r9 + 4*zmm29 + 8]",
        asm.move_to_gpr(RAX, 12) => "vmovd eax, xmm12",
        asm.move_to_gpr(RAX, 28) => "vmovd eax, xmm28",
        asm.load_word(R10, RSI.at(400)) => "mov r10d, dword ptr [rsi + 400]",
        asm.store_word(RDI.at(4).indexed(RAX), R10) => "mov dword ptr [rdi + 4*rax + 4], r10d",
        asm.move_pointer(R11, RSP.direct()) => "mov r11, rsp",
        asm.store_pointer(RDI.at(56), RSP) => "mov qword ptr [rdi + 56], rsp",
        asm.set_word(R11.direct(), 7) => "mov r11d, 7",
        asm.set_word(at(12), 7) => "mov dword ptr [rdi + 12], 7",
        asm.increment_word(RDI.at(12)) => "inc dword ptr [rdi + 12]",
        asm.subtract(R8, 70_000) => "sub r8, 70000",
        asm.shift_left(RAX, 6) => "shl eax, 6",
        asm.zero_upper() => "vzeroupper",
        asm.ret() => "ret",
    };
    // Releases of LLVM differ in the size that they give a gather's operand.
    let sizeless =
        |text: String| text.replace("zmmword ptr [r9", "dword ptr [r9").replace("ymmword ptr [r9", "dword ptr [r9");
    assert_eq!(sizeless(disassemble(Isa::Avx512, &asm.code).join("; ")), sizeless(expected));

    let mut asm = x86::Assembler::default();
    for branch in [Branch::Always, Branch::IfZero, Branch::IfNegative, Branch::Call] {
        let link = asm.branch(branch);
        asm.link(link, 0);
    }
    assert_eq!(disassemble(Isa::Avx2, &asm.code), ["jmp -5", "je -11", "js -17", "call -22"]);
}

/// How the instruction at the heart of the primitive begins: for AVX2, AVX-512 and NEON.
fn mnemonics(primitive: Primitive) -> [&'static str; 3] {
    use Primitive::*;
    let (x86, neon) = match primitive {
        Add => ("vaddps", "fadd"),
        Sub => ("vsubps", "fsub"),
        Mul => ("vmulps", "fmul"),
        Div => ("vdivps", "fdiv"),
        MulAdd => ("vfmadd", "fmla"),
        MulSub => ("vfmsub", "fmla"),
        NegMulAdd => ("vfnmadd", "fmls"),
        Sqrt => ("vsqrtps", "fsqrt"),
        Floor => return ["vroundps", "vrndscaleps", "frintm"],
        Ceil => return ["vroundps", "vrndscaleps", "frintp"],
        Trunc => return ["vroundps", "vrndscaleps", "frintz"],
        RoundEven => return ["vroundps", "vrndscaleps", "frintn"],
        MinOrSecond => ("vminps", "bsl"),
        MaxOrSecond => ("vmaxps", "bsl"),
        ToInt => ("vcvttps2dq", "fcvtzs"),
        FromInt => ("vcvtdq2ps", "scvtf"),
        IntAdd => ("vpaddd", "add v"),
        IntSub => ("vpsubd", "sub v"),
        IntMul => ("vpmulld", "mul v"),
        IntMin => ("vpminsd", "smin"),
        IntMax => ("vpmaxsd", "smax"),
        UintMin => ("vpminud", "umin"),
        UintMax => ("vpmaxud", "umax"),
        BitAnd => ("vandps", "and v"),
        BitOr => ("vorps", "orr v"),
        BitXor => ("vxorps", "eor v"),
        ShiftLeft => ("vpsllvd", "ushl"),
        ShiftRight => ("vpsrlvd", "neg v"),
        ShiftRightSigned => ("vpsravd", "sshl"),
        Select => return ["vblendvps", "vblendmps", "bsl"],
        Less => ("vcmplt_oqps", "fcmgt"),
        LessEqual => ("vcmple_oqps", "fcmge"),
        Equal => ("vcmpeqps", "fcmeq"),
        NotEqual => ("vcmpneqps", "mvn"),
        // `Not` vanishes into the selection that reads it, and leaves the comparison that made its operand.
        Not | IntLess => ("vpcmpgtd", "cmgt"),
        IntEqual => ("vpcmpeqd", "cmeq"),
        And => return ["vandps", "kandw", "and v"],
        AndNot => return ["vandnps", "kandnw", "bic"],
        Or => return ["vorps", "korw", "orr v"],
        Xor => return ["vxorps", "kxorw", "eor v"],
    };
    [x86, x86, neon]
}

const ISAS: [Isa; 3] = [Isa::Avx2, Isa::Avx512, Isa::Neon];

#[test]
#[ignore = "needs LLVM"]
fn each_primitive_is_its_instruction_once_for_each_part() {
    for &primitive in PRIMITIVES {
        let program = program_of(|b, _| vec![applied(b, primitive, [0, 1, 2].map(|slot| b.input(slot)))]);
        for (isa, mnemonic) in ISAS.into_iter().zip(mnemonics(primitive)) {
            let lines = listing(isa, &program);
            let count = lines.iter().filter(|line| line.starts_with(mnemonic)).count();
            assert_eq!(count, super::super::PARTS as usize, "{primitive:?} for {isa:?}: {lines:#?}");
        }
    }
}

#[test]
#[ignore = "needs LLVM"]
fn whole_kernels_are_valid_code_that_leaves_reserved_registers_alone() {
    let lookups = program_of(|b, _| {
        let texel = |channel| b.read(Memory::Texels { buffer: 0, channel }, b.input(0));
        vec![texel(0), texel(3), b.derivative(Axis::X, b.input(1)), b.derivative(Axis::Y, b.input(1))]
    });
    for program in (0..12).map(|seed| harness::program(&Generator::program(seed))).chain([lookups]) {
        for isa in ISAS {
            let callers = |word: &str| match (isa, word.split_at_checked(1)) {
                (Isa::Neon, Some(("x" | "w", number))) => {
                    number.parse().is_ok_and(|number| (18..=28).contains(&number))
                }
                _ => ["rbx", "ebx", "rbp", "ebp", "r12", "r13", "r14", "r15"].iter().any(|name| word.starts_with(name)),
            };
            for line in listing(isa, &program) {
                assert!(!line.split(|c: char| !c.is_alphanumeric()).any(callers), "{line}");
            }
        }
    }
}
