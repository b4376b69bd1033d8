"""Drives headless Chromium, or Firefox if BROWSER says so, for the tests of the job page."""

import os

from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.chrome.service import Service as ChromeService
from selenium.webdriver.firefox.service import Service as FirefoxService
from selenium.webdriver.support.wait import WebDriverWait
from workbench import ROOT, WorkbenchTest

# How many of the timeline's pixels have exactly one of the theme's colours.
COUNT_PIXELS = """
    const canvas = document.querySelector("#timeline canvas");
    const hex = getComputedStyle(canvas).getPropertyValue("--" + arguments[0]).slice(1);
    const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    const wanted = hex.match(/../g).map((pair) => parseInt(pair, 16));
    // A bar that is thinner than a pixel is translucent, and its colour is rounded.
    const [leastAlpha, error] = arguments[1] ? [64, 6] : [255, 0];
    let count = 0;
    for (let at = 0; at < data.length; at += 4) {
      const isNear = (level, channel) => Math.abs(data[at + channel] - level) <= error;
      count += data[at + 3] >= leastAlpha && wanted.every(isNear);
    }
    return count;
"""


IN_FIREFOX = os.environ.get("BROWSER") == "firefox"


def chromium():
    options = webdriver.ChromeOptions()
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    for flag in [
        "--headless",
        "--disable-dev-shm-usage",
        "--disable-gpu",
        "--no-proxy-server",
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
        "--window-size=1300,1000",
    ]:
        options.add_argument(flag)
    if os.geteuid() == 0:  # The sandbox refuses to run as root.
        options.add_argument("--no-sandbox")
    return webdriver.Chrome(
        service=ChromeService("/usr/bin/chromedriver"), options=options
    )


def firefox():
    programs = ROOT / "build/firefox/bin"
    options = webdriver.FirefoxOptions()
    options.binary_location = str(programs / "FirefoxApp/firefox")
    options.add_argument("--headless")
    options.set_preference("network.dns.disabled", True)
    service = FirefoxService(str(programs / "geckodriver"), log_path=os.devnull)
    return webdriver.Firefox(service=service, options=options)


class BrowserTest(WorkbenchTest):
    has_samples = True

    @classmethod
    def setUpClass(cls):
        cls.browser = firefox() if IN_FIREFOX else chromium()
        cls.addClassCleanup(cls.browser.quit)

    def setUp(self):
        super().setUp()
        if not IN_FIREFOX:
            self.use_scheme("light")

    def tearDown(self):
        self.browser.get("about:blank")
        if IN_FIREFOX:
            return
        # Exceptions show here, and so does whatever the page's own policy kept it from loading.
        log = self.browser.get_log("browser")
        problems = [
            e for e in log if e["level"] == "SEVERE" and "/data/" not in e["message"]
        ]
        self.assertEqual(problems, [])

    def use_scheme(self, scheme):
        features = [{"name": "prefers-color-scheme", "value": scheme}]
        self.browser.execute_cdp_cmd(
            "Emulation.setEmulatedMedia", {"features": features}
        )

    def open_report(self, line, *words, status=0):
        result = self.faro(line, *words, "--report", "report.html", status=status)
        self.browser.get((self.folder / "report.html").as_uri())
        self.assertEqual(
            self.browser.execute_script(
                "return performance.getEntriesByType('resource')"
            ),
            [],
        )
        return result

    def texts(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map((e) => e.innerText)"
        return self.browser.execute_script(script, selector)

    def text(self, selector):
        return "\n".join(self.texts(selector))

    def pixels(self, colour, thin=False):
        return self.browser.execute_script(COUNT_PIXELS, colour, thin)

    def press(self, *keys):
        ActionChains(self.browser).send_keys(*keys).perform()

    def tab_to(self, selector):
        for _ in range(30):
            self.press(Keys.TAB)
            if self.browser.execute_script(
                "return document.activeElement.matches(arguments[0])", selector
            ):
                return
        self.fail(f"Tab does not reach {selector}")

    def wait_until(self, condition):
        WebDriverWait(self.browser, 60, 0.05).until(lambda _: condition())

    def wait_for(self, text, selector):
        self.wait_until(lambda: text in self.text(selector))

    def use_width(self, width):
        """A window cannot be as narrow as a phone, so the report goes into a frame."""
        self.write(
            "frame.html",
            f"<iframe src=report.html width={width} height=600 frameborder=0></iframe>",
        )
        self.browser.get((self.folder / "frame.html").as_uri())
        self.browser.switch_to.frame(0)
