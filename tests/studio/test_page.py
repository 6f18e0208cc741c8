"""The page in Chromium. Starting it takes seconds, so each test is one sitting that does several things."""

import re
import time
from pathlib import Path

import pypdfium2
from playwright.sync_api import expect

from tests.studio.browser import PHONE, copy_in

HOSTILE = "<img src=x onerror=alert(1)>"
EVERY_TYPE = f"""\
rulebook "{HOSTILE}"
choice Size: small, large
record Pack:
  size: Size
  load: int = 3
record Mule:
  pack: Pack = Pack(size = large)
  sores: int per Size = 0
record Hero:
  max_hp: int = 4
  hp: int = 2 * max_hp
ada = Hero()
bo = Hero(max_hp = 10)
table mood(throw: d4):
  | d4  | Mood |
  | 1   | Sour |
  | 2-4 | {HOSTILE} |
rule tell(name: text, luck: percent, weight: number, die: dice, keen: bool, mule: Mule, age: 3..9 or none):
  load = "{{mule.pack.size}} {{mule.pack.load}} {{mule.sores[large]}}"
  "{{name}} {{luck}} {{weight}} {{die.highest}} {{keen}} {{load}} {{age otherwise 0}}"
rule muster(sizes: list of Size, heroes: list of Hero):
  100 * count(size == large for size in sizes) + sum(hero.hp for hero in heroes)
rule vigour(me: Hero) = me.hp + sum(ally.hp for ally in allies(me))
"""


def edit(name, old, new):
    text = Path(name).read_text(encoding="utf-8")
    assert old in text
    Path(name).write_text(text.replace(old, new), encoding="utf-8")


def saved(name, text):
    end = time.monotonic() + 30
    while not (Path(name).exists() and text in Path(name).read_text(encoding="utf-8")):
        assert time.monotonic() < end, f"{text!r} never came to {name}"
        time.sleep(0.02)


def field(page, path):
    return page.locator(f'[id="field-{path}"]')


def sheet(page):
    return page.frame_locator("#sheet").locator("body")


def tool(page, menu, label):
    page.locator(".menu > summary", has_text=menu).click()
    page.get_by_role("button", name=label).click()


def fits(page):
    """Whether neither the page nor the view on show scrolls sideways."""
    return page.evaluate(
        "[document.body, ...document.querySelectorAll('.view')].every(e => e.scrollWidth <= e.clientWidth)"
    )


def test_a_first_rulebook_is_written_mended_and_renamed_by_keyboard(visit):
    page = visit()
    keys, text = page.keyboard, page.locator(".cm-content")
    page.get_by_role("button", name="Start from a small example").press("Enter")
    expect(sheet(page)).to_contain_text("You stumble")

    text.press("Control+End")
    keys.type("\nrule lucky(hero: Hero):\nhero.")
    expect(page.locator(".cm-completionLabel")).to_have_text(["skill", "weapon"])
    page.wait_for_timeout(100)  # The list ignores keys that were already on their way when it opened.
    keys.press("Enter")
    keys.type(" + targte > 9")
    expect(page.locator("#findings mark")).to_have_text("targte")
    expect(page.locator(".cm-lintRange-error")).to_have_text("targte")
    expect(page.locator("#stale")).to_contain_text("last version that had no mistakes")
    page.get_by_role("button", name="Write target").press("Enter")
    expect(sheet(page)).to_contain_text("Lucky")
    saved("house.rulec", "rule lucky(hero: Hero):\n  hero.skill + target > 9")

    keys.press("ArrowLeft")
    keys.press("F1")
    expect(page.locator(".about")).to_contain_text("= 7")
    keys.press("F2")
    expect(page.get_by_label("New name")).to_be_focused()
    keys.type("goal\n")
    saved("base.rulec", "hero.skill >= goal")
    expect(sheet(page)).to_contain_text("Goal: 7")
    keys.press("Shift+F12")
    page.locator("dialog button", has_text="hero.skill >= goal").press("Enter")
    expect(page.locator("#file")).to_have_value("base.rulec")
    expect(page.locator("#title")).to_have_text("Our house rules")
    keys.press("Control+Shift+O")
    page.locator("dialog button", has_text="weapon_damage").press("Enter")
    expect(page.locator(".cm-activeLine")).to_contain_text("table weapon_damage")
    keys.press("End")
    keys.type("   ")
    keys.press("Control+Shift+F")
    expect(page.locator(".cm-line", has_text="table weapon_damage")).to_have_js_property(
        "textContent", "table weapon_damage(weapon: Weapon):"
    )
    keys.press("Control+ArrowLeft")
    keys.press("F12")
    expect(page.locator(".cm-activeLine")).to_contain_text("choice Weapon")

    keys.press("Escape")
    keys.press("Tab")
    expect(page.locator("#tab-sheet")).to_be_focused()
    keys.press("ArrowRight")
    keys.press("Tab")
    expect(page.locator("#rule")).to_be_focused()
    expect(page.locator("#result dt")).to_have_text(["Throw", "Hit", "Damage"])
    page.locator(".menu > summary", has_text="Project").press("ArrowDown")
    keys.press("Enter")
    keys.type("tavern")
    for key in ("Tab", "b", "Tab", "Tab", "Enter"):
        keys.press(key)
    saved("tavern.rulec", 'rulebook "tavern"\nextends "base.rulec"')
    expect(page.locator("#title")).to_have_text("tavern")


def test_no_writing_is_lost_to_another_program_or_a_restart(visit, serve, write):
    write("a.rulec", "x = 1\n")
    page = visit(server := serve())
    text = page.locator(".cm-content")
    edit("a.rulec", "x = 1", "x = 2")
    expect(text).to_have_text("x = 2")

    server.stop()
    text.press("Control+End")
    page.keyboard.type("mine = 3")
    expect(page.locator("#alerts")).to_contain_text("rulec is not running")
    expect(page.locator("#saved")).to_have_text("Not saved")
    edit("a.rulec", "x = 2", "theirs = 4")
    again = serve(port=server.server_address[1])
    expect(page.locator("#alerts")).to_contain_text("new address")
    page.on("dialog", lambda dialog: dialog.accept())
    page.reload()
    page.context.new_page().goto(again.url)
    expect(text).to_contain_text("mine = 3")
    page.get_by_role("button", name="Keep both").click()
    expect(text).to_have_text("theirs = 4")
    assert [path.read_text() for path in sorted(Path().glob("*.rulec"))] == ["x = 2\nmine = 3", "theirs = 4\n"]

    page.select_option("#file", "a (mine).rulec")
    tool(page, "Project", "Rename this file")
    page.keyboard.type("b\n")
    expect(page.locator("#file option")).to_have_text(["a.rulec", "b.rulec"])
    tool(page, "Project", "Delete this file")
    page.get_by_role("button", name="Delete", exact=True).click()
    expect(page.locator("#file option")).to_have_text(["a.rulec"])
    assert [path.name for path in Path().iterdir()] == ["a.rulec"]


def test_a_preview_follows_saves_and_keeps_its_form(visit, serve, write):
    copy_in("docs/tour")
    write("house.rulec", 'extends "skirmish.rulec"\nrule is_tough(one: Fighter) = one.hp > 9\n')
    page = visit(serve("house.rulec"))
    expect(sheet(page)).to_contain_text("Easily hidden")
    expect(page.locator(".cm-editor")).to_have_count(0)
    page.evaluate("document.getElementById('sheet').contentWindow.scrollTo(0, 100)")
    expect(page.locator("#call")).to_have_text("attack(veteran, thug)")
    expect(page.locator("#result .trace")).to_contain_text("Skill")
    page.select_option("#part", ".hit")
    expect(page.locator("#odds .chance")).to_have_text(["16.67%", "83.33%"])  # 2d6 + 3 reaches 8 on 30 throws in 36.
    expect(page.locator("#odds .picked")).to_have_count(1)
    field(page, "attacker>").click()
    field(page, "attacker.skill").fill("0")
    expect(page.locator("#odds .chance")).to_have_text(["41.67%", "58.33%"])

    whole = Path("skirmish.rulec").read_text(encoding="utf-8")
    with open("skirmish.rulec", "w", encoding="utf-8") as file:  # As some editors save: empty, and only later whole.
        page.wait_for_timeout(600)
        assert page.locator("#findings").is_hidden()
        file.write(
            whole.replace("target = 8", "target = 7")
            .replace("Easily hidden", "Fits a boot")
            .replace("hp: int = 12", "hp: int = 13")
        )
    expect(sheet(page)).to_contain_text("Fits a boot")
    expect(page.locator("#odds .chance")).to_have_text(["27.78%", "72.22%"])
    expect(field(page, "attacker.skill")).to_be_focused()
    expect(field(page, "attacker.hp")).to_have_value("13")
    assert page.evaluate("document.getElementById('sheet').contentWindow.scrollY") == 100

    edit("house.rulec", "one.hp", "one.hpp")
    expect(page.locator("#findings mark")).to_contain_text("hpp")
    expect(sheet(page)).to_contain_text("Fits a boot")
    assert page.locator("#findings").bounding_box()["y"] < page.locator("#sheet").bounding_box()["y"]
    edit("house.rulec", "one.hpp", "one.hp")
    expect(page.locator("#status")).to_contain_text("No mistakes")

    page.select_option("#rule", "hit_location")
    page.select_option("#rule", "attack")
    page.reload()
    expect(page.locator("#call")).to_have_text("attack(veteran with (skill = 0), thug)")
    expect(field(page, "attacker.skill")).to_be_visible()
    expect(page.locator("#part")).to_have_value(".hit")


def test_a_preview_says_when_it_cannot_answer(visit, serve, write):
    write("a.rulec", 'rulebook "Tavern"\nrule punch(bonus: int) = roll d2 + bonus\n')
    page = visit(server := serve("a.rulec"))
    expect(sheet(page)).to_contain_text("Punch")
    page.select_option("#layout", "cards")
    expect(page.locator("#sheet-problem")).to_contain_text("card")
    expect(page.locator("#sheet")).to_be_hidden()
    page.select_option("#layout", "screen")
    page.select_option("#paper", "letter")
    with page.expect_download() as started:
        page.get_by_role("button", name="Get the PDF").click()
    first = pypdfium2.PdfDocument(Path(started.value.path()).read_bytes())[0]
    assert (started.value.suggested_filename, first.get_size()) == ("tavern-screen.pdf", (792, 612))

    server.stop()
    page.get_by_role("button", name="Get the PDF").click()
    expect(page.locator("dialog")).to_contain_text("rulec is not running")
    page.keyboard.press("Escape")
    edit("a.rulec", "+ bonus", "+ bonsu")
    serve("a.rulec", port=server.server_address[1])
    expect(page.locator("#findings mark")).to_have_text("bonsu")
    field(page, "bonus").fill("5")
    expect(page.locator("#odds")).to_contain_text("bonsu")
    expect(page.locator("#result")).to_contain_text("bonsu")
    expect(page.locator("#odds .chance, #result dd")).to_have_count(0)
    edit("a.rulec", "+ bonsu", "+ bonus")
    expect(page.locator("#odds tbody th")).to_have_text(["6", "7"])


def test_every_type_has_a_control_and_text_stays_text(visit, write):
    write("types.rulec", EVERY_TYPE)
    page = visit(view="try")
    value, result = page.locator("#result dd"), page.locator("#result")
    page.select_option("#rule", "mood")
    expect(page.locator("#call")).to_have_text("mood(roll 1d4)")
    expect(page.locator("#odds tr", has_text=HOSTILE).locator(".chance")).to_have_text("75.00%")
    expect(page.locator("#title")).to_have_text(HOSTILE)
    expect(page.locator("main img")).to_have_count(0)

    page.select_option("#rule", "tell")
    field(page, "mule.pack>").click()
    typed = {
        "name": 'A "{b}" \\',
        "luck": "15",
        "weight": "7/2",
        "die": "2d6",
        "mule.pack.load": "5",
        "mule.sores.large": "8",
    }
    for path, text in typed.items():
        field(page, path).fill(text)
    field(page, "keen").check()
    field(page, "age?").check()
    expect(value).to_have_text('A "{b}" \\ 15% 3.5 12 yes Large 5 8 0')

    field(page, "mule.pack.load").fill("lots")
    field(page, "mule>").click()
    expect(result).to_have_text("Mule › Pack › Load: Type a whole number.")
    result.get_by_role("button").click()
    expect(field(page, "mule.pack.load")).to_be_focused()
    expect(field(page, "mule.pack.load:fault")).to_be_in_viewport()
    field(page, "mule.pack.load").fill("5")
    field(page, "weight").fill("heavy")
    expect(result).to_contain_text("Weight: There is no value called heavy")

    page.select_option("#rule", "muster")
    for name in ("Add one to Sizes", "Add one to Sizes", "Remove Sizes › 1", "Add one to Heroes"):
        page.get_by_role("button", name=name).click()
    page.get_by_role("combobox", name="Sizes › 2").select_option(label="Large")
    expect(page.locator("#call")).to_have_text("muster([small, large], [ada, bo])")
    expect(value).to_have_text("128")

    page.select_option("#rule", "vigour")
    page.fill("#try-among", "[ada, bo], [Hero()]")
    expect(value).to_have_text("28")
    page.fill("#try-among", "")
    field(page, "me").select_option("")
    field(page, "me.max_hp").fill("50")
    expect(page.locator("#call")).to_have_text("vigour(Hero(max_hp = 50))")
    expect(value).to_have_text("100")


def test_slow_odds_show_that_they_are_busy_and_can_be_stopped(visit, write):
    write("a.rulec", "rule quick() = roll d2\nrule slow() = roll d4\n")
    page = visit(view="try")
    expect(page.locator("#odds .chance")).to_have_text(["50.00%"] * 2)
    held = []
    page.route(
        "**/ask", lambda route: held.append(route) if "part_odds" in route.request.post_data else route.fallback()
    )
    page.select_option("#rule", "slow")
    expect(page.locator("#odds .busy")).to_contain_text("Working out the odds")
    expect(page.locator("#odds .chance")).to_have_count(0)
    page.locator("#odds").get_by_role("button", name="Stop").click()
    expect(page.locator("#odds")).to_contain_text("Stopped.")
    page.unroute("**/ask")

    page.click("#tab-odds")
    view = page.locator("#view-odds")
    page.fill("#odds-expressions", "1000d1000000")
    view.get_by_role("button", name="Show the odds").click()
    view.get_by_role("button", name="Estimate it").wait_for()
    page.fill("#odds-expressions", "quick()")
    view.get_by_text("More").click()
    page.fill("#odds-runs", "100,000,000,000")
    page.keyboard.press("Enter")
    expect(view).to_contain_text("counted over")
    expect(view.locator("progress")).to_have_attribute("value", re.compile(r"\d"))
    view.get_by_role("button", name="Stop").click()
    expect(view).to_contain_text(re.compile("found so far.*counted over"))
    page.fill("#odds-runs", "")
    page.keyboard.press("Enter")
    expect(view.locator(".chance")).to_have_text(["50.00%"] * 2)


def test_every_view_works_on_a_phone(visit, serve):
    copy_in("docs/tour")
    page = visit(screen=PHONE)
    page.select_option("#rulebook", "fights.rulec")
    page.select_option("#file", "skirmish.rulec")
    expect(page.locator("#rulebook")).to_have_value("fights.rulec")
    assert page.locator(".cm-line", has_text="An invented game").bounding_box()["width"] < 390
    for tab in page.get_by_role("tab").all():
        expect(tab).to_be_in_viewport(ratio=0.99)
    page.get_by_role("tab", name="Try a rule").tap()
    page.select_option("#rule", "haymaker")
    expect(page.locator("#result .values > div", has_text="Me: ")).to_have_text(["Me: Stamina0 was 1"])
    expect(page.locator("#part")).to_have_value(".foe.hp")
    expect(page.locator("#odds tbody tr").last).to_have_text("1216.67%16.67%")  # The blow misses.
    assert fits(page)

    page.get_by_role("tab", name="Fights").tap()
    view = page.locator("#view-fights")
    view.get_by_label("Side 2, fighter 1: how many").fill("2")
    view.get_by_role("button", name="Watch one fight").tap()
    expect(view.locator(".log")).to_contain_text("thug 2")
    page.fill("#fights-runs", "20")
    view.get_by_role("button", name="Who wins?").tap()
    expect(view).to_contain_text("20 fights, with seed")
    assert fits(page) and view.locator("img").evaluate("async (img) => (await img.decode(), img.naturalWidth)") > 0

    page.get_by_role("tab", name="Balance").tap()
    page.get_by_role("button", name="Try them").tap()
    expect(page.locator("#view-balance tbody tr").first).to_have_text("041.67%")  # 15 throws in 36 reach 8.
    page.fill("#balance-expression", "6d6>=5 and skill > 0")
    page.get_by_role("button", name="Try them").tap()
    expect(page.locator("#view-balance .doubt")).to_contain_text("always true")
    assert fits(page)

    page.get_by_role("tab", name="Changes").tap()
    expect(page.locator("#view-diff .changes").last).to_contain_text("Haymaker")
    assert fits(page)

    edit("fights.rulec", "2 * blow.damage if", "2 * blow.damage  if")
    page.get_by_role("tab", name="Fights").tap()
    expect(view.get_by_text("The rules have changed since")).to_be_visible()
    page.get_by_role("tab", name="Sheet").tap()
    expect(sheet(page)).to_contain_text("Haymaker")
    edit("fights.rulec", "blow.damage  if", "blow.damaeg if")
    page.get_by_role("button", name="See what to fix").tap()
    page.get_by_role("button", name=re.compile("fights.rulec, line")).tap()
    expect(page.locator(".cm-activeLine", has_text="damaeg")).to_be_in_viewport()
    assert fits(page)
