// A small shop's night shift: take orders, index them, route the vans and write the report.
// The seed decides all of the data, so training and measuring can use different inputs.

function Random(seed) {
    this.state = seed | 1 << 30;
}

Random.prototype.below = function (limit) {
    var x = this.state;
    x ^= x << 13;
    x ^= x >>> 17;
    this.state = x ^= x << 5;
    return (x >>> 16) * limit >>> 16;
};

Random.prototype.word = function () {
    var word = '';
    for (var length = 2 + this.below(3); length > 0; length--)
        word += 'bcdfghklmnprst'.charAt(this.below(14)) + 'aeiou'.charAt(this.below(5));
    return word;
};

function Order(id, customer, items) {
    this.id = id;
    this.customer = customer;
    this.items = items;
}

Order.prototype.total = function () {
    return this.items.reduce(function (sum, item) { return sum + item.price * item.count; }, 0);
};

function takeOrders(random, count) {
    var customers = [], orders = [];
    while (customers.length < count / 8)
        customers.push(random.word());
    for (var id = 0; id < count; id++) {
        var items = [];
        for (var left = 1 + random.below(4); left > 0; left--)
            items.push({name: random.word(), price: 1 + random.below(500), count: 1 + random.below(5)});
        orders.push(new Order(id, customers[random.below(customers.length)], items));
    }
    return orders;
}

function insert(node, key) {
    if (!node)
        return {key: key, left: null, right: null};
    if (key < node.key)
        node.left = insert(node.left, key);
    else
        node.right = insert(node.right, key);
    return node;
}

function height(node) {
    return node ? 1 + Math.max(height(node.left), height(node.right)) : 0;
}

function longestRoute(random, towns) {
    var roads = [], from, to, via, longest = 0;
    for (from = 0; from < towns; from++) {
        roads.push([]);
        for (to = 0; to < towns; to++)
            roads[from].push(1 + random.below(100));
    }
    for (via = 0; via < towns; via++)
        for (from = 0; from < towns; from++)
            for (to = 0; to < towns; to++)
                if (roads[from][via] + roads[via][to] < roads[from][to])
                    roads[from][to] = roads[from][via] + roads[via][to];
    roads.forEach(function (row) { longest = Math.max(longest, Math.max.apply(null, row)); });
    return longest;
}

function writeReport(orders) {
    var spent = {};
    orders.forEach(function (order) {
        spent[order.customer] = (spent[order.customer] || 0) + order.total();
    });
    return Object.keys(spent)
        .sort(function (a, b) { return spent[b] - spent[a] || (a < b ? -1 : 1); })
        .map(function (name) { return name.toUpperCase() + ': ' + spent[name]; })
        .join('\n')
        .replace(/(\d)(\d{3})$/gm, '$1,$2');
}

function checksum(sum, text) {
    for (var i = 0; i < text.length; i++)
        sum = (sum << 5 ^ sum >>> 27 ^ text.charCodeAt(i)) & 0x7fffffff;
    return sum;
}

function main(seed, rounds) {
    var random = new Random(seed), sum = 0;
    for (var round = 0; round < rounds; round++) {
        var orders = takeOrders(random, 300 + random.below(200)), index = null;
        orders.forEach(function (order) { index = insert(index, order.total()); });
        var archived = JSON.parse(JSON.stringify(orders));
        sum = checksum(sum, writeReport(orders));
        sum = checksum(sum, [archived.length, height(index), longestRoute(random, 20)].join());
    }
    return sum;
}
