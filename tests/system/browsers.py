"""Stock Chromium and Firefox, headless, behind the few things that the tests do to a page."""

import base64
import shutil
import subprocess
import unicodedata

from selenium import webdriver
from selenium.common.exceptions import StaleElementReferenceException
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.common.print_page_options import PrintOptions
from selenium.webdriver.support.ui import Select, WebDriverWait

_FIREFOX_STAYS_AT_HOME = {
    "app.normandy.enabled": False,
    "browser.region.network.url": "",
    "browser.safebrowsing.malware.enabled": False,
    "browser.safebrowsing.phishing.enabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "extensions.update.enabled": False,
    "media.gmp-manager.updateEnabled": False,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "services.settings.server": "data:,#remote-settings-dummy/v1",
}


def _program(*names):
    """Always named to Selenium, which would otherwise go and download one."""
    found = next(filter(None, map(shutil.which, names)), None)
    assert found, f"The browser tests need {names[0]} on the PATH."
    return found


def chromium(downloads, blocks_site_data=False):
    options = webdriver.ChromeOptions()
    options.binary_location, options.enable_bidi = _program("chromium"), True
    for flag in (
        "headless",
        "no-sandbox",  # it will not start as root otherwise
        "disable-background-networking",
        "disable-component-update",
        "no-proxy-server",
        "host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    ):
        options.add_argument(f"--{flag}")
    if blocks_site_data:
        blocked = {"profile.default_content_setting_values.cookies": 2}
        options.add_experimental_option("prefs", blocked)
    driver = webdriver.Chrome(options, webdriver.ChromeService(_program("chromedriver")))
    saving = {"behavior": "allow", "downloadPath": str(downloads)}
    driver.execute_cdp_cmd("Browser.setDownloadBehavior", saving)
    return driver


def firefox(downloads, blocks_site_data=False):
    options = webdriver.FirefoxOptions()
    options.binary_location, options.enable_bidi = _program("firefox-esr", "firefox"), True
    options.add_argument("-headless")
    saving = {
        "browser.download.folderList": 2,
        "browser.download.dir": str(downloads),
        "browser.download.alwaysOpenPanel": False,
        "browser.download.viewableInternally.enabledTypes": "",
    }
    for name, value in (_FIREFOX_STAYS_AT_HOME | saving).items():
        options.set_preference(name, value)
    if blocks_site_data:
        options.set_preference("network.cookie.cookieBehavior", 2)
    return webdriver.Firefox(options, webdriver.FirefoxService(_program("geckodriver")))


class Page:
    def __init__(self, driver, downloads):
        self.driver, self.downloads, self.errors = driver, downloads, []
        self.run = driver.execute_script
        driver.script.add_javascript_error_handler(lambda error: self.errors.append(error.text))

    def resize(self, width, height=900):
        self.driver.browsing_context.set_viewport(
            context=self.driver.current_window_handle, viewport={"width": width, "height": height}
        )

    def all(self, selector):
        return self.driver.find_elements(By.CSS_SELECTOR, selector)

    def one(self, selector, holding=""):
        found = (e for e in self.all(selector) if holding in e.get_property("textContent"))
        element = next(found)
        self._open_drawer_of(element)
        self.run("arguments[0].scrollIntoView({block: 'center', inline: 'center'})", element)
        return element

    def _open_drawer_of(self, element):
        """Open the calculator's drawer that hides an element, if there is one."""
        drawer = self.run("return arguments[0].closest('.drawer[hidden], .brief')?.id", element)
        if drawer:
            self.one(f"[aria-controls={drawer}]").click()

    def text(self, selector):
        """What can be seen, with its spaces made single."""
        return " ".join(" ".join(each.text for each in self.all(selector)).split())

    def choose(self, selector, words):
        Select(self.one(selector)).select_by_visible_text(words)

    def press(self, *keys):
        webdriver.ActionChains(self.driver).send_keys(*keys).perform()

    def shortcut(self, key):
        actions = webdriver.ActionChains(self.driver)
        actions.key_down(Keys.CONTROL).send_keys(key).key_up(Keys.CONTROL).perform()

    def _spare_box(self, text, shortcut):
        self.run(
            "const spare = document.createElement('textarea');"
            "(document.querySelector('dialog[open]') ?? document.body).append(spare);"
            "Object.assign(spare, {id: 'spare', value: arguments[0]}).focus(); spare.select()",
            text,
        )
        self.shortcut(shortcut)
        spare = self.driver.find_element(By.ID, "spare")
        return self.run("arguments[0].remove(); return arguments[0].value", spare)

    def put_on_clipboard(self, text):
        self._spare_box(text, "c")

    def clipboard(self):
        return self._spare_box("", "v")

    def copied(self, selector):
        """What is pasted after selecting an element and copying it."""
        self.run("document.activeElement.blur()")
        self.run("getSelection().selectAllChildren(arguments[0])", self.one(selector))
        self.shortcut("c")
        return self.clipboard()

    def from_left_to_right(self, selector):
        """The letters of one line, in the order in which they are drawn."""
        return self.run(
            """const letters = [], texts = document.createTreeWalker(arguments[0], 4);
            while (texts.nextNode()) [...texts.currentNode.data].forEach((letter, at) => {
              const range = new Range();
              range.setStart(texts.currentNode, at);
              range.setEnd(texts.currentNode, at + 1);
              letters.push([range.getBoundingClientRect().left, letter]);
            });
            return letters.sort(([a], [b]) => a - b).map(([, letter]) => letter).join("")""",
            self.one(selector),
        )

    def paste(self, selector, text, over_all=True):
        """By way of the clipboard, as a user does."""
        self.put_on_clipboard(text)
        self.one(selector).click()
        if over_all:
            self.shortcut("a")
        self.shortcut("v")

    def until(self, is_so):
        wait = WebDriverWait(self.driver, 90, 0.05, [StaleElementReferenceException])
        return wait.until(lambda _: is_so())

    def settle(self):
        self.until(lambda: not self.all("[aria-busy=true]"))

    def download(self, name):
        self.settle()
        file = self.downloads / name
        file.unlink(missing_ok=True)
        self.one(f"[data-download='{name}'], [data-embedded='{name}']").click()
        self.until(lambda: file.exists() and file.stat().st_size)
        return file.read_bytes()

    def printed(self):
        """The text of the page on A4, with no spaces, as lines break anywhere."""
        paper = PrintOptions()
        paper.set_page_size(PrintOptions.A4)
        pdf = base64.b64decode(self.driver.print_page(paper))
        done = subprocess.run(["pdftotext", "-raw", "-", "-"], input=pdf, capture_output=True)
        return "".join(unicodedata.normalize("NFKC", done.stdout.decode()).split())  # no ligatures
