// A person at the live view, in a browser of their own.
import puppeteer from 'puppeteer-core';

import { PATIENCE_MS, eventually } from './wait.mjs';

export class Person {
  /** @type {string[]} Exceptions and console errors of the view, which include breaches of its CSP. */
  complaints = [];

  /**
   * @param {import('./home.mjs').Home} home
   * @param {import('puppeteer-core').LaunchOptions} [options]
   */
  static async arrive(home, options) {
    const executablePath = JSON.parse(await home.cli('status', '--json')).detectedExecutablePath;
    const args = ['--no-sandbox', '--disable-gpu', '--no-proxy-server'];
    const defaults = { executablePath, args, pipe: true, defaultViewport: { width: 1280, height: 800 } };
    const browser = await puppeteer.launch({ ...defaults, timeout: PATIENCE_MS, ...options });
    return new Person(browser, (await browser.pages())[0]);
  }

  /**
   * @param {import('puppeteer-core').Browser} browser
   * @param {import('puppeteer-core').Page} page
   */
  constructor(browser, page) {
    this.browser = browser;
    this.page = page;
    page.setDefaultTimeout(PATIENCE_MS);
    page.on('pageerror', (error) => this.complaints.push(String(error)));
    page.on('console', (message) => message.type() === 'error' && this.complaints.push(message.text()));
  }

  /** @param {string} link */
  async follow(link) {
    await this.page.goto(link);
    await this.page.waitForSelector('#status');
  }

  /**
   * Waits until a visible element has this text in it, and returns all its text.
   * @param {string} selector
   * @param {string} text
   */
  reads(selector, text) {
    const script = `[...document.querySelectorAll(${JSON.stringify(selector)})].filter((it) => it.checkVisibility()).map((it) => it.innerText)`;
    const texts = () => /** @type {Promise<string[]>} */ (this.page.evaluate(script));
    return eventually(`${selector} reads ${text}`, async () => (await texts()).find((it) => it.includes(text)));
  }

  /**
   * Where a point of the watched page is in the view.
   * @param {number} x
   * @param {number} y
   * @returns {Promise<[number, number]>}
   */
  async locate(x, y) {
    const box = await (await this.page.waitForSelector('#screen', { visible: true }))?.boundingBox();
    const scale = (box?.width ?? NaN) / parseInt(await this.reads('#zoom', '×'));
    return [(box?.x ?? NaN) + x * scale, (box?.y ?? NaN) + y * scale];
  }

  /**
   * Waits until the picture has this colour at a point of the watched page.
   * @param {number[]} colour red, green and blue
   */
  async sees(colour, x = 5, y = 5) {
    const script = `(() => {
      const screen = document.querySelector('#screen'), scale = screen.width / parseInt(document.querySelector('#zoom').innerText);
      return screen.checkVisibility() ? [...screen.getContext('2d').getImageData(${x} * scale, ${y} * scale, 1, 1).data] : [];
    })()`;
    await eventually(`the picture is ${colour}`, async () => {
      const pixel = /** @type {number[]} */ (await this.page.evaluate(script));
      return colour.every((value, index) => Math.abs(value - pixel[index]) < 20);
    });
  }
}

/**
 * @param {import('./home.mjs').Home} home
 * @returns {Promise<string>}
 */
export async function viewLink(home) {
  return JSON.parse(await home.cli('view', '--json')).url;
}
