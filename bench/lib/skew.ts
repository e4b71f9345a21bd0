/** Returns a function that turns a fraction from 0 to 1 into a rank from 0, each as likely as its weight. */
export function weighted(count, weightOf) {
  const cumulative = new Float64Array(count);
  for (let rank = 0, total = 0; rank < count; rank++) {
    total += weightOf(rank);
    cumulative[rank] = total;
  }
  return (fraction) => {
    const target = fraction * cumulative[count - 1];
    let [low, high] = [0, count - 1];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (cumulative[middle] < target) low = middle + 1;
      else high = middle;
    }
    return low;
  };
}

/** Draws ids with probability 1/rank. The popular ones are scattered over the table. */
export function zipf(count, random) {
  const rankOf = weighted(count, (rank) => 1 / (rank + 1));
  return () => 1 + ((rankOf(random.next()) * 7919) % count);
}

/** A draw from the standard normal distribution. */
export const normal = (random) =>
  Math.sqrt(-2 * Math.log(1 - random.next())) * Math.cos(2 * Math.PI * random.next());
