// Numbers and sentences, as the page writes them.
export const number = (value) => value.toLocaleString("en");

export const counted = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;

export const percent = (share, decimals = 0) => `${(100 * share).toFixed(decimals)} %`;

export const sentence = (text) => text.charAt(0).toUpperCase() + text.slice(1);
