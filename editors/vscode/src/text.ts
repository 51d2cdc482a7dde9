/** Returns text in which a notification finds no link, and a label no icon. */
export function plain(text: string): string {
  return text.replaceAll("](", "] (").replaceAll("$(", "$\u200b(");
}
