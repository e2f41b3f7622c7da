# REQUIRES: chromium
# RUN: python3 %s %t %S/Inputs/shop.txt
"""The report in a real browser: its views, the keyboard, both themes, and awkward names."""
import sys

from browser import Browser
from harness import hearth, load, make_profile, same, save

MARKUP = "</script><!--<img/src=x>&amp;'\\"


def report(name, description, *options):
    hearth("report", make_profile(name, description), "-o", "page.html", *options)
    browser.open(save(f"{len(name)}-{len(description)}.html", load("page.html")))


def focused():
    return browser.evaluate("document.activeElement.title || document.activeElement.innerText")


def tab_to(words):
    for _ in range(40):
        browser.press("Tab")
        if focused().startswith(words):
            return
    raise AssertionError(f"the Tab key never reached {words}")


with Browser() as browser:
    shop = load(sys.argv[2]).decode()
    save("shop.cpp", "".join(f"text {line}\n" for line in range(1, 20)))
    report("shop.prof", shop, "--source-dir", ".")
    same(browser.texts("nav a"), ["Summary", "Flame graph", "Tree", "Functions", "Source", "Data",
                                  "Layout", "Sharing", "Accesses", "Cache misses"])
    same(browser.texts(".figures section")[:2], ["100 samples used", "50 dropped"])

    tab_to("Flame graph")
    browser.press("Enter")
    tab_to("all")
    browser.press("ArrowDown", "ArrowRight")
    same(focused(), "Cart::total(): 28.6% total, 21.4% self")
    browser.press("Enter")
    same(browser.texts(".flame button"), ["all", "Cart::total()", "Cart::add(int)"])
    browser.press("Escape")
    same(len(browser.texts(".flame button")), 5)

    browser.view("tree")
    same(browser.texts("tbody tr")[:2],
         ["71.4% 50.0% 1,000 main", "21.4% 21.4% 300 Cart::add(int)inlined"])
    tab_to("main")
    browser.press("Enter")
    same(browser.texts("tbody tr")[1], "28.6% 21.4% 400 Cart::total()")

    browser.view("functions")
    browser.press("/", *"t::to")
    same(browser.texts("tbody tr"), ["28.6% 400 300 11 Cart::total() shop.cpp:5"])

    browser.view("objects")
    tab_to("Writes")
    browser.press("Enter", "Enter")
    same(browser.texts("td.code"), ["limit", "prices", "hits"])
    tab_to("prices")
    browser.press("Enter")
    same(browser.texts(".details tbody tr"),
         ["6 0 0 60 8", "4 0 0 4,096 4", "10 0 0 main shop.cpp:11"])

    browser.view("layout")
    tab_to("0x1000: prices")
    browser.press("ArrowDown", "ArrowDown")
    assert browser.texts(".status")[0].startswith("0x5000: hits, limit")

    # From a shared object to the line at fault.
    browser.view("sharing")
    tab_to("/src/shop.cpp")
    browser.press("Enter")
    same(browser.texts(".target"), ["11 5 text 5"])

    browser.view("misses")
    assert "100.0% 500 7 main shop.cpp:11" in browser.texts("tbody tr")

    def brightness():
        return browser.evaluate("+getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0]")

    browser.prefer("dark")
    assert brightness() < 64
    browser.prefer("light")
    assert brightness() > 192

    save("shop.cpp", f"{MARKUP}\n" * 20)
    for word in ("main", "hits", "cycles", "cart.h", "D1mr"):
        shop = shop.replace(word, word + MARKUP)
    report("<img src=x>", shop + "@costs function=f event=D1mw count=1\n", "--source-dir", ".")
    for view in ("summary", "flame", "tree", "functions", "lines", "objects", "sharing", "misses"):
        browser.view(view)
        hints = browser.evaluate("[...document.querySelectorAll('[title]')].map(at => at.title)")
        assert MARKUP in " ".join(browser.texts("main") + hints), view
        same(browser.texts("img"), [])

    # A large profile is searched in full, but only a little of it is drawn.
    report("large", "".join(f"function_{i}:{i + 1}:0\n" for i in range(50000)))
    for view in ("flame", "tree", "functions"):
        browser.view(view)
        assert browser.evaluate("document.querySelectorAll('*').length") < 3000, view
    browser.press("/", *"_31415")
    same(browser.texts("td.code"), ["function_31415"])
