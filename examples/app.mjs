// Marks each order paid or refunded. Needs only Node 18, and WEBHOOK_FORWARD_KEY as the inbox has it.
import { createHmac, timingSafeEqual } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';

const key = Buffer.from(process.env.WEBHOOK_FORWARD_KEY.replace('whsec_', ''), 'base64');

function isAuthentic(headers, body) {
  const sent = headers['webhook-timestamp'];
  const mac = createHmac('sha256', key).update(`${headers['webhook-id']}.${sent}.`).update(body);
  const expected = Buffer.from(`v1,${mac.digest('base64')}`);
  // There are two signatures while the key is rotated.
  const given = (headers['webhook-signature'] ?? '').split(' ').map((one) => Buffer.from(one));
  return given.some((one) => one.length === expected.length && timingSafeEqual(one, expected))
    && Math.abs(Date.now() / 1000 - sent) <= 300;
}

// Events can come twice, and in any order, so only a state with a higher version is stored.
// A file stands in for your database's row. There, this is the one statement that app.py shows.
function store({ source, reference, version, order, gross, net }) {
  const file = `payments/${encodeURIComponent(`${source} ${reference}`)}`;
  if (!existsSync(file) || JSON.parse(readFileSync(file)).version < version) {
    const status = gross === 0 ? 'unpaid' : net > 0 ? 'paid' : 'refunded';
    writeFileSync(file, JSON.stringify({ version, order, status, net }));
    console.log('order', order ?? reference, 'is', status);
  }
}

mkdirSync('payments', { recursive: true });
const server = createServer(async (request, response) => {
  try {
    const body = await buffer(request);
    if (!isAuthentic(request.headers, body)) return response.writeHead(401).end();
    const { payment } = JSON.parse(body).data;
    if (payment?.live) store(payment); // A test payment must ship no goods.
    else if (payment) console.log('order', payment.order ?? payment.reference, 'is a test, with a net of', payment.net);
    response.writeHead(204).end();
  } catch (error) {
    response.writeHead(500).end(error.message); // The inbox will try again.
  }
});
server.listen(process.env.PORT ?? 3000, '127.0.0.1', () => console.log('listening on port', server.address().port));
