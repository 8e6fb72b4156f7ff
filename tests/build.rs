//! Lets the tests that read the public corpus show as ignored, with their reason, where there is none.

fn main() {
    println!("cargo::rerun-if-env-changed=BARWRIGHT_CORPUS");
    println!("cargo::rustc-check-cfg=cfg(corpus)");
    if std::env::var_os("BARWRIGHT_CORPUS").is_some_and(|folder| !folder.is_empty()) {
        println!("cargo::rustc-cfg=corpus");
    }
}
