# REQUIRES: cargo, rustc, plugin
# RUN: python3 %s %t
"""The manual's recipes work on a Cargo project, and the plugin runs inside rustc."""
import os

from harness import hearth, save, show
from placement import Program, run
from recipes import code_blocks, shell

os.makedirs("app/src")
os.chdir("app")
save("Cargo.toml", '[package]\nname = "app"\nversion = "0.1.0"\nedition = "2021"\n[workspace]\n')
save("src/main.rs", """use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
#[no_mangle]
static HITS: AtomicU64 = AtomicU64::new(1);
#[inline(never)]
fn collatz(n: u64) -> u64 {
    HITS.store(HITS.load(Relaxed) + 1, Relaxed);
    if n % 2 == 0 { n / 2 } else { 3 * n + 1 }
}
fn main() {
    for mut n in 1..300_000 {
        while n != 1 { n = collatz(n) }
    }
    println!("{}", HITS.load(Relaxed));
}
""")

if "profile-sample-use" not in run("rustc", "-C", "help").stdout:
    os.environ["RUSTC_BOOTSTRAP"] = "-1"  # which makes even a nightly act as a stable one
    assert "needs nightly" in hearth("flags", "--compiler", "rustc", "--record")[1]
    assert "needs nightly" in hearth("optimize", "--build", "cargo build", "--run", "true",
                                     status=1)[1]
os.environ["RUSTC_BOOTSTRAP"] = "1"

one_command, by_hand = code_blocks("rust", "Optimise a Cargo project")
assert "export RUSTFLAGS=" in shell(one_command.rstrip() + " --time 0.01")
assert "app::collatz" in [row.get("demangled") for row in show("hearth.prof")["functions"]]
if "Plugin" in hearth("flags", "--compiler", "rustc", "hearth.prof")[0]:
    assert Program("target/release/app").section("HITS").name == ".data.hot"

os.environ["RUSTFLAGS"] = ""
shell(by_hand.replace("hearth record", "hearth record --overhead 50"))
profile = hearth("flags", "--compiler", "rustc", "app.prof")[0].split()
assert "!prof" in run("rustc", "-O", *profile, "--emit=llvm-ir=-", "src/main.rs").stdout

save("v0.txt", "_RNvCs1234_3app7collatz:9:1\n 0: 1\n")
assert show("v0.txt")["functions"][0]["demangled"] == "app::collatz"
