//! The mistakes that break lockstep do not compile.
//!
//! Each file in `mistakes/` makes one, beside the error that it must give. After a change to the
//! API or the compiler, run with `TRYBUILD=overwrite` and read the difference.

#[expect(dead_code, reason = "it only has to compile")]
#[path = "mistakes/allowed/mod.rs"]
mod allowed;

#[test]
fn each_mistake_fails_to_compile_for_its_own_reason() {
    trybuild::TestCases::new().compile_fail("tests/mistakes/*.rs");
}
