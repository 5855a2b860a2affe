// The day's data, and questions about it. A leg is one truck on one road; each method has its own legs.
const day = JSON.parse(document.getElementById("day").textContent);
const NONE = -1;

function range(first, end) {
  return Array.from({ length: end - first }, (_, step) => first + step);
}

class Method {
  constructor(data) {
    Object.assign(this, data);
    this.truckOf = day.trucks.flatMap((_, truck) => this.legs(truck).map(() => truck));
    this.convoyLegs = Map.groupBy(this.convoy.keys(), (leg) => this.convoy[leg]);
    this.convoyLegs.delete(0); // the legs driven alone
  }

  legs(truck) {
    return range(this.offsets[truck], this.offsets[truck + 1]);
  }

  from(leg) {
    return day.tails[this.edges[leg]];
  }

  to(leg) {
    return day.heads[this.edges[leg]];
  }

  lastLeg(truck) {
    return this.offsets[truck + 1] - 1;
  }

  start(truck) {
    return this.arrive[this.offsets[truck]];
  }

  end(truck) {
    return this.reach[this.lastLeg(truck)];
  }

  hubs(truck) {
    return [this.from(this.offsets[truck]), ...this.legs(truck).map((leg) => this.to(leg))];
  }

  // The leg that the truck is on or waiting for: its first before it starts, and its last once it has arrived.
  legAt(truck, minute) {
    let leg = this.offsets[truck];
    while (leg < this.lastLeg(truck) && this.reach[leg] <= minute) leg++;
    return leg;
  }

  members(convoy) {
    return [...new Set(this.convoyLegs.get(convoy)?.map((leg) => this.truckOf[leg]))];
  }

  partners(leg) {
    return this.members(this.convoy[leg]).filter((truck) => truck !== this.truckOf[leg]);
  }

  // Whether a partner on this leg came to its hub later than the truck.
  awaitsPartner(leg) {
    const legs = this.convoyLegs.get(this.convoy[leg]) ?? [];
    return legs.some((other) => this.depart[other] === this.depart[leg] && this.arrive[other] > this.arrive[leg]);
  }

  // The first hub, from this leg's start on, that the truck leaves with new partners; or null.
  meeting(truck, firstLeg) {
    for (let leg = firstLeg; leg <= this.lastLeg(truck); leg++) {
      const known = new Set(leg > this.offsets[truck] ? this.partners(leg - 1) : []);
      const trucks = this.partners(leg).filter((partner) => !known.has(partner));
      if (trucks.length) return { leg, hub: this.from(leg), trucks };
    }
    return null;
  }

  // How the leg departs from the usual way and speed: any of "round", "slow" and "fast".
  manoeuvres(leg) {
    const pace = this.speed[leg] < day.speed ? ["slow"] : this.speed[leg] > day.speed ? ["fast"] : [];
    return this.round[leg] ? ["round", ...pace] : pace;
  }

  // `running` has the return at each of `paidAt`, the minutes at which it changes.
  returnAt(minute) {
    let [low, high] = [0, this.paidAt.length];
    while (high - low > 1) {
      const middle = (low + high) >> 1;
      if (this.paidAt[middle] <= minute) low = middle;
      else high = middle;
    }
    return this.running[low];
  }
}

const methods = day.methods.map((data) => new Method(data));
const STARTS = Int32Array.from(day.trucks.keys(), (truck) => methods[0].start(truck)).sort();
const FIRST_MINUTE = STARTS[0];
const LAST_MINUTE = methods.flatMap((method) => method.reach).reduce((latest, minute) => Math.max(latest, minute));
