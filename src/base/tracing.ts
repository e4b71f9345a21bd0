import {
  type Attributes,
  context,
  INVALID_TRACEID,
  type Span,
  SpanStatusCode,
  trace,
} from '@opentelemetry/api';

const tracer = trace.getTracer('breakwater');

/** Runs `work` in a span. Until the host process registers an OpenTelemetry SDK, it only runs `work`. */
export function traced<T>(name: string, attributes: Attributes, work: () => T): T | Promise<Awaited<T>> {
  const span = tracer.startSpan(name, { attributes });
  if (span.spanContext().traceId === INVALID_TRACEID) return work();
  return context.with(trace.setSpan(context.active(), span), () => endingAfter(work, span));
}

async function endingAfter<T>(work: () => T, span: Span): Promise<Awaited<T>> {
  try {
    return await work();
  } catch (error) {
    span.setStatus({ code: SpanStatusCode.ERROR });
    throw error;
  } finally {
    span.end();
  }
}
